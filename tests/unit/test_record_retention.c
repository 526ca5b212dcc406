#include "record/dropped_file.h"
#include "record/layout.h"
#include "record/recording.h"
#include "record/retention.h"
#include "record/writer.h"
#include "support/synthetic.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// A segment here takes 25 blocks, and a process's folder and status one each.
#define BLOCK UINT64_C(4096)
#define SEGMENT (25 * BLOCK)
#define PROCESS (2 * BLOCK)

static const char *path_of(const struct writer *writer, uint64_t segment)
{
    static char path[256];
    (void)snprintf(path, sizeof path, "%s/" SEGMENT_FILE_FORMAT, (const char *)writer->folder.data,
                   (unsigned long long)segment);
    return path;
}

static bool exists(const struct writer *writer, uint64_t segment)
{
    return access(path_of(writer, segment), F_OK) == 0;
}

static void add_segment(struct writer *writer, time_t modified)
{
    static const uint8_t contents[SEGMENT - SEGMENT_HEADER_SIZE];
    assert_int_equal(writer_make_folder(writer), 0);
    assert_int_equal(writer_start_segment(writer, (struct span){contents, sizeof contents}), 0);
    const struct timespec times[] = {{modified, 0}, {modified, 0}};
    assert_int_equal(utimensat(AT_FDCWD, path_of(writer, writer->segment), times, 0), 0);
}

static struct writer start_process(const struct synthetic *made, uint64_t offset_ns)
{
    struct writer writer;
    assert_true(writer_init(&writer, made->root, 1, SYNTHETIC_START_NS + offset_ns));
    add_segment(&writer, (time_t)offset_ns);
    return writer;
}

static void add_ended_process(const struct synthetic *made, uint64_t offset_ns)
{
    struct writer writer = start_process(made, offset_ns);
    writer_free(&writer);
}

static void the_oldest_segments_of_any_process_go_first(void **state)
{
    struct synthetic *made = *state;
    struct writer a = start_process(made, 10);
    struct writer b = start_process(made, 20);
    add_segment(&a, 30);
    add_segment(&a, 40);
    add_segment(&b, 50);
    retention_enforce(made->root, 5 * SEGMENT + 2 * PROCESS);
    assert_true(exists(&a, 1));
    retention_enforce(made->root, 3 * SEGMENT + 2 * PROCESS);
    assert_false(exists(&a, 1) || exists(&b, 1));
    assert_true(exists(&a, 2));
    retention_enforce(made->root, 0);
    assert_false(exists(&a, 2));
    assert_true(exists(&a, 3) && exists(&b, 2));
    writer_free(&a);
    writer_free(&b);
}

static void ended_processes_go_last_and_leave_ids_and_times_as_they_were(void **state)
{
    struct synthetic *made = *state;
    add_ended_process(made, 100);
    struct writer running = start_process(made, 200);
    for (uint64_t i = 0; i < 20; i++) {
        add_ended_process(made, 300 + i);
        retention_enforce(made->root, 3 * (SEGMENT + PROCESS));
    }
    struct recording recording;
    struct error error;
    assert_true(recording_open(&recording, made->root, &error));
    assert_int_equal(recording.process_count, 3);
    assert_int_equal(recording.dropped_processes, 19);
    assert_int_equal(recording.processes[0].ordinal, 1);
    assert_int_equal(recording.processes[0].offset_ns, 100);
    assert_int_equal(recording.processes[2].ordinal, 21);
    assert_int_equal(recording.processes[2].offset_ns, 219);
    recording_close(&recording);

    struct buffer runs = {0};
    dropped_file_read(made->root, &runs, NULL);
    assert_int_equal(runs.size, 2 * sizeof(struct record_dropped));
    buffer_free(&runs);

    writer_free(&running);
    retention_enforce(made->root, 0);
    assert_true(recording_open(&recording, made->root, &error));
    assert_int_equal(recording.process_count, 1);
    assert_int_equal(recording.processes[0].ordinal, 21);
    recording_close(&recording);
}

static void a_death_among_the_removals_loses_no_count(void **state)
{
    struct synthetic *made = *state;
    for (uint64_t i = 0; i < 4; i++)
        add_ended_process(made, 100 + i);
    retention_enforce(made->root, 3 * (SEGMENT + PROCESS));

    // The next two are named, and only the first of them goes before the process dies.
    struct buffer runs = {0};
    dropped_file_read(made->root, &runs, NULL);
    const uint64_t remaining[] = {SYNTHETIC_START_NS + 101, SYNTHETIC_START_NS + 102,
                                  SYNTHETIC_START_NS + 103};
    for (size_t i = 0; i < 2; i++)
        buffer_append(&runs, &(struct record_dropped){remaining[i], 1, 1},
                      sizeof(struct record_dropped));
    int folder = open(made->root, O_RDONLY | O_DIRECTORY);
    dropped_file_write(folder, &runs, (struct span){(const uint8_t *)remaining, sizeof remaining});
    char name[64];
    (void)snprintf(name, sizeof name, PROCESS_FOLDER_FORMAT, 1ULL,
                   (unsigned long long)remaining[0]);
    assert_int_equal(renameat(folder, name, folder, "gone"), 0);
    (void)close(folder);
    buffer_free(&runs);

    for (uint64_t dropped = 2; dropped <= 3; dropped++) {
        struct recording recording;
        struct error error;
        assert_true(recording_open(&recording, made->root, &error));
        assert_int_equal(recording.dropped_processes, dropped);
        assert_int_equal(recording.processes[recording.process_count - 1].ordinal, 3);
        assert_int_equal(recording.processes[recording.process_count - 1].offset_ns, 3);
        recording_close(&recording);
        retention_enforce(made->root, 0);
    }
}

static void other_files_and_links_are_left_alone(void **state)
{
    struct synthetic *made = *state;
    struct writer old = start_process(made, 10);
    add_segment(&old, 20);
    char notes[256], elsewhere[256], link[256];
    (void)snprintf(notes, sizeof notes, "%s/1.seg", (const char *)old.folder.data);
    synthetic_write_file(notes, span_of("notes"));
    writer_free(&old);

    struct writer linked;
    (void)snprintf(elsewhere, sizeof elsewhere, "%s/2024-05", made->root);
    assert_true(writer_init(&linked, elsewhere, 1, SYNTHETIC_START_NS));
    add_segment(&linked, 1);
    add_segment(&linked, 2);
    (void)snprintf(link, sizeof link, "%s/7-1700000000000000000", made->root);
    assert_int_equal(symlink((const char *)linked.folder.data, link), 0);

    add_ended_process(made, 30);
    retention_enforce(made->root, 0);
    assert_int_equal(access(notes, F_OK), 0);
    assert_true(exists(&linked, 1));
    writer_free(&linked);
}

static void stray_does_not_pass_for_the_newest_segment(void **state)
{
    struct synthetic *made = *state;
    synthetic_begin_process(made, 1, 0);
    synthetic_begin_segment(made);
    synthetic_save(made);
    synthetic_write_file(synthetic_segment_path(made, 9), buffer_span(&made->bytes));

    retention_enforce(made->root, 1);
    assert_int_equal(access(synthetic_segment_path(made, 1), F_OK), -1);
    assert_int_equal(access(synthetic_segment_path(made, 2), F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(the_oldest_segments_of_any_process_go_first),
        SYNTHETIC_TEST(ended_processes_go_last_and_leave_ids_and_times_as_they_were),
        SYNTHETIC_TEST(a_death_among_the_removals_loses_no_count),
        SYNTHETIC_TEST(other_files_and_links_are_left_alone),
        SYNTHETIC_TEST(stray_does_not_pass_for_the_newest_segment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
