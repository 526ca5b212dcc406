#include "record/layout.h"
#include "record/recording.h"
#include "support/synthetic.h"

#include <stdio.h>

static void assert_refused(const char *path, const char *reason)
{
    struct recording recording;
    struct error error;
    assert_false(recording_open(&recording, path, &error));
    assert_non_null(strstr(error.message, path));
    assert_non_null(strstr(error.message, reason));
    assert_int_equal(recording.process_count, 0);
}

static void processes_are_ordered_by_their_start(void **state)
{
    struct synthetic *made = *state;
    synthetic_begin_process(made, 1, 900);
    synthetic_begin_process(made, 70, 100);
    synthetic_begin_process(made, 1, 300);
    struct recording recording;
    struct error error;
    assert_true(recording_open(&recording, made->root, &error));
    assert_int_equal(recording.process_count, 3);
    assert_int_equal(recording.processes[0].pid, 70);
    assert_int_equal(recording_time(&recording.processes[1], 5), 205);
    assert_int_equal(recording_id(&recording.processes[2], 5), 20000000005);
    recording_close(&recording);
}

static void a_process_folder_is_a_recording_under_any_name(void **state)
{
    struct synthetic *made = *state;
    synthetic_begin_process(made, 42, 0);
    synthetic_save(made);
    char renamed[128];
    (void)snprintf(renamed, sizeof renamed, "%s/copy", made->root);
    assert_int_equal(rename(made->process, renamed), 0);
    struct recording recording;
    struct error error;
    assert_true(recording_open(&recording, renamed, &error));
    assert_int_equal(recording.process_count, 1);
    assert_int_equal(recording.processes[0].pid, 42);
    recording_close(&recording);
}

static void only_the_marker_makes_a_recording_without_processes(void **state)
{
    struct synthetic *made = *state;
    char path[128];
    assert_refused(made->root, "empty");
    (void)snprintf(path, sizeof path, "%s/2024-05", made->root);
    assert_refused(path, "does not exist");
    synthetic_write_file(path, span_of("notes"));
    assert_refused(path, "is a file");
    assert_refused(made->root, "wrote nothing");

    (void)snprintf(path, sizeof path, "%s/" RECORDING_MARKER_FILE, made->root);
    synthetic_write_file(path, span_of(""));
    struct recording recording;
    struct error error;
    assert_true(recording_open(&recording, made->root, &error));
    assert_int_equal(recording.process_count, 0);
    recording_close(&recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(processes_are_ordered_by_their_start),
        SYNTHETIC_TEST(a_process_folder_is_a_recording_under_any_name),
        SYNTHETIC_TEST(only_the_marker_makes_a_recording_without_processes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
