#include "agent/journal/journal.h"
#include "control/launch.h"
#include "record/cursor.h"
#include "record/recording.h"
#include "support/synthetic.h"

#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SEGMENT_BYTES = 16 * 1024,
    BODIES = 50
};

static struct definition *image;

static bool open_journal(const struct synthetic *made, uint64_t pid, uint64_t max_bytes)
{
    image = definition_intern(&(struct record){.type = RECORD_IMAGE}, NULL, 0);
    return journal_open(
        &(struct journal_settings){made->root, SEGMENT_BYTES, max_bytes},
        &(struct record_process){.pid = pid, .started_unix_ns = SYNTHETIC_START_NS + pid});
}

static void write_row(uint64_t id)
{
    static const uint8_t il[300];
    struct record body = {RECORD_BODY,
                          .body = {.hash = 1000 * (1 + id % BODIES), .il = {il, sizeof il}}};
    struct record row = {RECORD_COMPILATION,
                         .compilation = {.id = id, .image = image->id, .body = body.body.hash}};
    journal_write(&row, &(struct journal_needs){{image}, &body});
}

// Checks that the newest process's rows are whole and in order, and gives the last one's id.
static uint64_t read_rows(const struct synthetic *made, uint64_t *first_id)
{
    struct recording recording;
    struct error error;
    assert_true(recording_open(&recording, made->root, &error));
    struct cursor *cursor =
        cursor_open(recording.processes[recording.process_count - 1].folder, CURSOR_KEEP_BODIES);
    uint64_t id = *first_id = 0;
    for (struct record record; cursor_next(cursor, &record);) {
        if (record.type != RECORD_COMPILATION)
            continue;
        if (!id)
            *first_id = record.compilation.id;
        else
            assert_int_equal(record.compilation.id, id + 1);
        id = record.compilation.id;
        assert_non_null(cursor_image(cursor, record.compilation.image));
        assert_non_null(cursor_body(cursor, record.compilation.body));
    }
    struct cursor_health health = cursor_health(cursor);
    assert_false(health.has_unread_ring || health.torn_segments || health.faults.damaged_bytes ||
                 health.loss.error);
    cursor_close(cursor);
    recording_close(&recording);
    return id;
}

static void what_the_size_cap_leaves_can_be_read_alone(void **state)
{
    assert_true(open_journal(*state, 1, LEAST_MAX_BYTES));
    for (uint64_t id = 1; id <= 30000; id++)
        write_row(id);
    journal_close();
    uint64_t first_id = 0;
    assert_int_equal(read_rows(*state, &first_id), 30000);
    assert_in_range(first_id, 2, 29000);
}

static void a_reader_sees_all_that_came_before_it(void **state)
{
    assert_true(open_journal(*state, 1, DEFAULT_MAX_BYTES));
    journal_flush();
    for (uint64_t id = 1, first_id = 0; id <= 5; id++) {
        write_row(id);
        assert_int_equal(read_rows(*state, &first_id), id);
    }
    journal_close();
}

static void a_kill_at_any_moment_loses_nothing_and_repeats_nothing(void **state)
{
    _Atomic uint64_t *written =
        mmap(NULL, sizeof *written, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    uint64_t seed = 1;
    for (uint64_t round = 1; round <= 60; round++) {
        *written = 0;
        pid_t child = fork();
        if (child == 0) {
            (void)open_journal(*state, round, DEFAULT_MAX_BYTES);
            for (uint64_t id = 1; id <= 8000; id++) {
                write_row(id);
                *written = id;
                if (id % 100 == 0 && round % 2)
                    journal_flush();
            }
            (void)pause();
        }
        for (uint64_t goal = 1 + synthetic_random(&seed) % (round % 4 ? 8000 : 4); *written < goal;)
            (void)sched_yield();
        assert_int_equal(kill(child, SIGKILL), 0);
        assert_int_equal(waitpid(child, NULL, 0), child);
        uint64_t first_id = 0;
        assert_in_range(read_rows(*state, &first_id), *written, *written + 1);
        assert_int_equal(first_id, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        // It forks, and so comes before any thread.
        SYNTHETIC_TEST(a_kill_at_any_moment_loses_nothing_and_repeats_nothing),
        SYNTHETIC_TEST(what_the_size_cap_leaves_can_be_read_alone),
        SYNTHETIC_TEST(a_reader_sees_all_that_came_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
