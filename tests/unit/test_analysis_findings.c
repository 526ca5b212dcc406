// The recordings hold no stacks, so all that a process makes has one unknown site.
#include "analysis/report/report_data.h"
#include "base/clock.h"
#include "record/layout.h"
#include "support/synthetic.h"

static struct report_data read_data(struct synthetic *made, struct selection selection)
{
    synthetic_save(made);
    struct recording recording;
    struct report_data data;
    struct error error;
    assert_true(recording_open(&recording, made->root, &error));
    assert_true(report_data_read(&data, &recording, &selection, &error));
    recording_close(&recording);
    return data;
}

static const struct site_row *only_finding(const struct report_data *data, enum finding_kind kind)
{
    size_t position = 0;
    const struct site_row *row = findings_next(&data->findings, &position);
    assert_non_null(row);
    assert_null(findings_next(&data->findings, &position));
    assert_int_equal(row->kind, kind);
    return row;
}

static void add_methods(struct synthetic *made, uint64_t first, uint64_t last, uint64_t jit_ns)
{
    for (uint64_t id = first; id <= last; id++)
        ADD_COMPILATION(made, .id = id, .kind = KIND_DYNAMIC, .start_ns = id, .jit_ns = jit_ns,
                        .address = id * 1024, .code_bytes = 10, .body = 1, .shape = 1);
}

static void add_free(struct synthetic *made, uint64_t id)
{
    ADD(made, RECORD_FREE, free, id, 1000, KIND_DYNAMIC, 10, 0, 0, id * 1024);
}

static void frees_of_what_came_before_the_window_are_left_out(void **state)
{
    struct synthetic *made = *state;
    synthetic_begin_process(made, 1, 0);
    add_methods(made, 1, 160, 1);
    for (uint64_t id = 1; id <= 100; id++)
        add_free(made, id);
    ADD(made, RECORD_COLLECTED, collected, .time_ns = 2000, .epoch = 3);

    struct report_data data = read_data(made, (struct selection){.since_ns = 100});
    const struct site_row *row = only_finding(&data, FINDING_LEAK);
    assert_int_equal(row->verdict.made, 61);
    assert_int_equal(row->verdict.live, 60);
    report_data_free(&data);
    data = read_data(made, (struct selection){.until_ns = 999});
    assert_int_equal(only_finding(&data, FINDING_GROWTH)->verdict.live, 160);
    report_data_free(&data);
}

static void a_failure_is_explained_and_stays_visible_beside_a_leak(void **state)
{
    struct synthetic *made = *state;
    synthetic_begin_process(made, 1, 0);
    add_methods(made, 1, 50, 1);
    ADD(made, RECORD_BODY, body, .hash = 5, .il = span_of("\x16\x58\x2A"), .max_stack = 8);
    ADD_COMPILATION(made, .id = 51, .status = STATUS_FAILED, .body = 5, .name = span_of("Add"));
    ADD(made, RECORD_COLLECTED, collected, .time_ns = 2000, .epoch = 3);

    struct report_data data = read_data(made, (struct selection){0});
    const struct site_row *row = only_finding(&data, FINDING_LEAK);
    assert_int_equal(data.findings.rows.kinds, KIND_BIT(FINDING_LEAK) | KIND_BIT(FINDING_FAILED));
    assert_true(span_is(row->failed_name, "Add"));
    assert_int_equal(row->diagnosis.offset, 1);
    report_data_free(&data);
}

static void sixteen_pages_with_an_old_survivor_each_are_pinned(void **state)
{
    struct synthetic *made = *state;
    synthetic_begin_process(made, 1, 0);
    add_methods(made, 4, 4 * 18 - 1, 1);
    for (uint64_t id = 4; id < 4 * 18; id++)
        if (id % 4 || id == 4 * 17)
            add_free(made, id);
    ADD(made, RECORD_COLLECTED, collected, .time_ns = 2000, .epoch = 3);

    struct report_data data = read_data(made, (struct selection){0});
    const struct site_row *row = only_finding(&data, FINDING_PINNED);
    assert_memory_equal(&row->pinning, (&(struct pinning){16, 16, 160, 48}), sizeof row->pinning);
    report_data_free(&data);
    const struct selection too_few_or_young[] = {{.since_ns = 8}, {.until_ns = 2000}};
    for (size_t i = 0; i < COUNT_OF(too_few_or_young); i++) {
        data = read_data(made, too_few_or_young[i]);
        assert_int_equal(data.findings.rows.kinds, KIND_BIT(FINDING_CHURN));
        report_data_free(&data);
    }
}

static void pinned_pages_have_the_size_that_the_process_recorded(void **state)
{
    struct synthetic *made = *state;
    synthetic_begin_process(made, 1, 0);
    buffer_truncate(&made->bytes, strlen(SEGMENT_MAGIC) + sizeof(uint32_t));
    ADD(made, RECORD_PROCESS, process, .segment = 1, .pid = 1,
        .started_unix_ns = made->started_unix_ns, .page_bytes = 65536);
    add_methods(made, 64, 64 * 17 - 1, 1);
    for (uint64_t id = 64; id < 64 * 17; id++)
        if (id % 32)
            add_free(made, id);
    ADD(made, RECORD_COLLECTED, collected, .time_ns = 2000, .epoch = 3);

    struct report_data data = read_data(made, (struct selection){0});
    const struct site_row *row = only_finding(&data, FINDING_PINNED);
    assert_int_equal(row->page_bytes, 65536);
    assert_int_equal(row->pinning.pages, 16);
    assert_int_equal(row->pinning.survivors, 32);
    report_data_free(&data);
}

static void a_straggler_is_named_with_what_only_it_compiled(void **state)
{
    struct synthetic *made = *state;
    synthetic_begin_process(made, 1, 0);
    ADD(made, RECORD_IMAGE, image, .id = 1, .flags = IMAGE_ON_DISK | IMAGE_COLLECTIBLE);
    for (uint64_t id = 1; id <= 3; id++) {
        ADD(made, RECORD_MODULE_LOAD, module_load, id, 1, .context = span_of(id > 1 ? "b" : "a"));
        ADD_COMPILATION(made, .id = id, .collectible_module = id, .name = span_of("Run"));
    }
    ADD_COMPILATION(made, .id = 4, .collectible_module = 1, .name = span_of("Subscribe"));
    ADD(made, RECORD_MODULE_UNLOAD, module_unload, .id = 2);
    ADD(made, RECORD_MODULE_UNLOAD, module_unload, .id = 3);
    ADD(made, RECORD_COLLECTED, collected, .time_ns = 2000, .epoch = 3);

    struct report_data data = read_data(made, (struct selection){0});
    const struct site_row *row = only_finding(&data, FINDING_LEAK);
    assert_true(span_is(row->straggler.context, "a"));
    assert_int_equal(row->straggler.method_count, 1);
    assert_true(span_is(row->straggler.methods[0], "Subscribe"));
    assert_int_equal(site_row_example(row), 4);
    report_data_free(&data);
}

static void only_blocking_time_in_the_first_minute_makes_a_start_slow(void **state)
{
    struct synthetic *made = *state;
    for (uint64_t pid = 1; pid <= 2; pid++) {
        synthetic_begin_process(made, pid, pid);
        ADD(made, RECORD_IMAGE, image, .id = 1, .flags = IMAGE_ON_DISK, .name = span_of("Shop"));
        ADD_COMPILATION(made, .id = 1, .jit_ns = 100 * NS_PER_MS);
        ADD_COMPILATION(made, .id = 2, .image = 1, .jit_ns = (398 + pid) * NS_PER_MS);
        ADD_COMPILATION(made, .id = 3, .jit_ns = NS_PER_SECOND, .flags = COMPILED_IN_BACKGROUND);
        ADD_COMPILATION(made, .id = 4, .jit_ns = NS_PER_SECOND, .start_ns = 60 * NS_PER_SECOND);
    }
    struct report_data data = read_data(made, (struct selection){0});
    const struct site_row *row = only_finding(&data, FINDING_SLOW_START);
    assert_int_equal(row->process.pid, 2);
    assert_true(span_is(row->slow_start.assemblies[0].name, "Shop"));
    assert_int_equal(row->slow_start.blocking_ns[WHY_NOT_READY_TO_RUN], 400 * NS_PER_MS);
    report_data_free(&data);
}

static void findings_rank_by_harm_and_sites_by_jit_time(void **state)
{
    struct synthetic *made = *state;
    const uint64_t jit_ns[] = {9, 1, 2};
    for (uint64_t pid = 1; pid <= 3; pid++) {
        synthetic_begin_process(made, pid, pid);
        add_methods(made, 1, 50 * pid, jit_ns[pid - 1]);
        ADD(made, RECORD_COLLECTED, collected, .time_ns = NS_PER_SECOND, .epoch = pid == 1 ? 1 : 3);
    }
    struct report_data data = read_data(made, (struct selection){0});
    size_t position = 0;
    for (uint64_t pid = 3; pid > 0; pid--)
        assert_int_equal(findings_next(&data.findings, &position)->process.pid, pid);
    assert_int_equal(findings_row(&data.findings, 0)->process.pid, 1);
    report_data_free(&data);
}

static void memory_samples_are_thinned_and_keep_to_their_process(void **state)
{
    struct synthetic *made = *state;
    synthetic_begin_process(made, 1, 0);
    add_methods(made, 1, 3, 1);
    for (uint64_t i = 1; i <= 5000; i++)
        ADD(made, RECORD_MEMORY, memory, i, i);
    synthetic_begin_process(made, 2, 1);
    add_methods(made, 1, 1, 1);
    ADD(made, RECORD_MEMORY, memory, 5, 7);

    struct report_data data = read_data(made, (struct selection){0});
    size_t count = memory_count(&data.memory);
    const struct memory_sample *samples = memory_samples(&data.memory);
    assert_in_range(count, 64, 257);
    assert_int_equal(samples[0].resident_bytes, 1);
    assert_int_equal(samples[count - 2].resident_bytes, 5000);
    assert_int_equal(samples[count - 2].live_code_bytes, 30);
    assert_int_equal(samples[count - 1].live_code_bytes, 10);
    report_data_free(&data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(frees_of_what_came_before_the_window_are_left_out),
        SYNTHETIC_TEST(a_failure_is_explained_and_stays_visible_beside_a_leak),
        SYNTHETIC_TEST(sixteen_pages_with_an_old_survivor_each_are_pinned),
        SYNTHETIC_TEST(pinned_pages_have_the_size_that_the_process_recorded),
        SYNTHETIC_TEST(a_straggler_is_named_with_what_only_it_compiled),
        SYNTHETIC_TEST(only_blocking_time_in_the_first_minute_makes_a_start_slow),
        SYNTHETIC_TEST(findings_rank_by_harm_and_sites_by_jit_time),
        SYNTHETIC_TEST(memory_samples_are_thinned_and_keep_to_their_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
