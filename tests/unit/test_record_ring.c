#include "os/shared_memory.h"
#include "record/cursor.h"
#include "record/layout.h"
#include "record/ring_recovery.h"
#include "support/synthetic.h"

#include <errno.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

static struct ring ring;

static struct process_id id_of(const struct synthetic *made)
{
    return (struct process_id){made->pid, made->started_unix_ns};
}

static void fill_half(size_t half, uint64_t first_id, uint64_t last_id)
{
    struct buffer batch = buffer_in(ring.halves[half], ring.half_bytes);
    for (uint64_t id = first_id; id <= last_id; id++)
        record_encode(&(struct record){RECORD_COMPILATION, .compilation.id = id}, &batch);
    ring.header->halves[half].first_event = first_id - 1;
    ring.header->halves[half].size = batch.size;
}

// The writer has noted row 1 as written. The ring has rows 1 to 3, and then 4 to 6.
static struct synthetic *begin(void **state)
{
    struct synthetic *made = *state;
    synthetic_begin_process(made, 7, 0);
    ADD_COMPILATION(made, .id = 1);
    synthetic_save(made);
    assert_true(ring_create(&ring, made->root, id_of(made)));
    ring_file_write(&ring, id_of(made), made->process);
    fill_half(1, 1, 3);
    fill_half(0, 4, 6);
    ring_publish_progress(&ring, &(struct ring_progress){1, 1, .segment_size = made->bytes.size});
    return made;
}

static struct cursor_health health;

// The process dies, and a cursor reads it. Spells the ids of the rows.
static const char *read_after_death(const struct synthetic *made)
{
    static char ids[32];
    size_t count = 0;
    if (ring.header)
        ring_close(&ring);
    struct cursor *cursor = cursor_open(made->process, CURSOR_SKIP_BODIES);
    for (struct record record; cursor_next(cursor, &record) && count < sizeof ids - 1;)
        if (record.type == RECORD_COMPILATION)
            ids[count++] = (char)('0' + record.compilation.id);
    ids[count] = '\0';
    health = cursor_health(cursor);
    cursor_close(cursor);
    return ids;
}

static bool ring_exists(void)
{
    struct shared_memory memory;
    return shared_memory_describe(ring.id, &memory);
}

static void expect_whole(struct synthetic *made)
{
    assert_string_equal(read_after_death(made), "123456");
    assert_false(health.has_unread_ring || health.torn_segments || health.faults.damaged_bytes);
    assert_false(ring_exists());
    assert_int_equal(access(synthetic_path(made, RING_FILE), F_OK), -1);
}

static void expect_loss(struct synthetic *made, const char *ids)
{
    // A second reader must not add anything again.
    for (int reader = 0; reader < 2; reader++) {
        assert_string_equal(read_after_death(made), ids);
        assert_true(health.has_unread_ring);
    }
    ring_remove(&ring);
}

static void rows_that_were_written_but_not_noted_are_not_repeated(void **state)
{
    struct synthetic *made = begin(state);
    ADD_COMPILATION(made, .id = 2);
    synthetic_save(made);
    expect_whole(made);
}

static void a_write_that_was_cut_short_is_mended(void **state)
{
    struct synthetic *made = begin(state);
    ADD_COMPILATION(made, .id = 2);
    ADD_COMPILATION(made, .id = 3);
    synthetic_save_first(made, made->bytes.size - 5);
    expect_whole(made);
}

static void a_segment_that_was_just_begun_takes_the_rest(void **state)
{
    struct synthetic *made = begin(state);
    synthetic_begin_segment(made);
    synthetic_save(made);
    expect_whole(made);
}

static void a_segment_without_its_first_record_is_removed(void **state)
{
    struct synthetic *made = begin(state);
    synthetic_begin_segment(made);
    synthetic_save_first(made, SEGMENT_HEADER_SIZE + 3);
    ring_close(&ring);
    rings_recover_all(made->root);
    expect_whole(made);
}

static void dropped_records_are_counted(void **state)
{
    struct synthetic *made = begin(state);
    ring.header->dropped_compilations = 9;
    ring.header->drop_error = ENOBUFS;
    expect_whole(made);
    assert_int_equal(health.loss.compilations, 9);
    assert_int_equal(health.loss.error, ENOBUFS);
}

static void a_running_process_is_left_alone(void **state)
{
    struct synthetic *made = begin(state);
    ring.header->events_added = 6;
    assert_int_equal(ring_recover(made->process, clock_ns(CLOCK_MONOTONIC) + NS_PER_MS),
                     RING_IN_USE);
    rings_recover_all(made->root);
    expect_whole(made);
}

static void a_copy_gets_the_rows_and_leaves_them_for_the_original(void **state)
{
    struct synthetic *made = begin(state);
    ring.header->file_inode++;
    assert_string_equal(read_after_death(made), "123456");
    assert_true(ring_exists());
    rings_recover_all(made->root);
    expect_whole(made);
}

static void a_ring_that_is_gone_is_reported(void **state)
{
    struct synthetic *made = begin(state);
    ring_remove(&ring);
    expect_loss(made, "1");
}

static void the_ring_of_another_process_is_not_read(void **state)
{
    struct synthetic *made = begin(state);
    ring.header->process.pid++;
    expect_loss(made, "1");
}

static void damage_ends_the_replay(void **state)
{
    struct synthetic *made = begin(state);
    ring.halves[0][ring.header->halves[0].size / 2]++;
    expect_loss(made, "1234");
}

static void a_false_position_changes_nothing(void **state)
{
    struct synthetic *made = begin(state);
    ring_publish_progress(&ring,
                          &(struct ring_progress){1, 1, .segment_size = made->bytes.size - 1});
    expect_loss(made, "1");
}

static void a_false_size_changes_nothing(void **state)
{
    struct synthetic *made = begin(state);
    ring.header->halves[0].size = UINT64_MAX;
    expect_loss(made, "1");
}

// Returns how many rings are left. It has a namespace of its own, to spare other tests' rings.
static int forget_many(void)
{
    if (unshare(CLONE_NEWIPC) != 0 && unshare(CLONE_NEWUSER | CLONE_NEWIPC) != 0)
        return 0;
    struct ring live;
    int foreign = 0;
    (void)ring_create(&live, "/", (struct process_id){0});
    shared_memory_unmap(shared_memory_create(RING_BYTES - 1, &foreign));
    for (int i = 0; i < 40; i++)
        if (ring_create(&ring, "/", (struct process_id){0}))
            ring_close(&ring);
    rings_remove_forgotten();
    struct shared_memory memory;
    int count = 0;
    for (int position = 0; shared_memory_next(&position, &memory);)
        count += memory.id != live.id && memory.id != foreign;
    return ring_exists() && shared_memory_describe(foreign, &memory) ? count : 0;
}

static void only_the_newest_forgotten_rings_are_kept(UNUSED void **state)
{
    pid_t child = fork();
    if (child == 0)
        _exit(forget_many());
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(WEXITSTATUS(status), 32);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(rows_that_were_written_but_not_noted_are_not_repeated),
        SYNTHETIC_TEST(a_write_that_was_cut_short_is_mended),
        SYNTHETIC_TEST(a_segment_that_was_just_begun_takes_the_rest),
        SYNTHETIC_TEST(a_segment_without_its_first_record_is_removed),
        SYNTHETIC_TEST(dropped_records_are_counted),
        SYNTHETIC_TEST(a_running_process_is_left_alone),
        SYNTHETIC_TEST(a_copy_gets_the_rows_and_leaves_them_for_the_original),
        SYNTHETIC_TEST(a_ring_that_is_gone_is_reported),
        SYNTHETIC_TEST(the_ring_of_another_process_is_not_read),
        SYNTHETIC_TEST(damage_ends_the_replay),
        SYNTHETIC_TEST(a_false_position_changes_nothing),
        SYNTHETIC_TEST(a_false_size_changes_nothing),
        cmocka_unit_test(only_the_newest_forgotten_rings_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
