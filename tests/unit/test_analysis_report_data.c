#include "analysis/figures/lifetimes.h"
#include "analysis/report/report_data.h"
#include "base/clock.h"
#include "support/synthetic.h"

#include <errno.h>
#include <stdio.h>

#define EVERYTHING ((struct selection){0})

static struct report_data read_data(struct synthetic *made, struct selection selection)
{
    synthetic_save(made);
    struct recording recording;
    struct report_data data;
    struct error error;
    assert_true(recording_open(&recording, made->root, &error));
    assert_true(report_data_read(&data, &recording, &selection, &error));
    assert_true(survey_check(&data.survey, &recording, &selection, &error));
    recording_close(&recording);
    return data;
}

static void assert_row(const struct cost_table *costs, size_t index, const char *name,
                       uint64_t compilations)
{
    assert_string_equal((const char *)cost_table_at(costs, index)->name.data, name);
    assert_int_equal(cost_table_at(costs, index)->cost.compilations, compilations);
}

static void every_status_counts_but_unfinished_time_does_not(void **state)
{
    struct synthetic *made = *state;
    synthetic_begin_process(made, 1, 0);
    ADD_COMPILATION(made, .id = 1, .jit_ns = 1, .nested_ns = 500, .code_bytes = 7, .tier = TIER_0);
    ADD_COMPILATION(made, .id = 2, .jit_ns = 2, .flags = COMPILED_IN_BACKGROUND, .tier = TIER_1);
    ADD_COMPILATION(made, .id = 3, .jit_ns = 4, .flags = COMPILED_IN_VAIN, .kind = KIND_STUB);
    ADD_COMPILATION(made, .id = 4, .jit_ns = 8, .status = STATUS_FAILED, .kind = KIND_DYNAMIC);
    ADD_COMPILATION(made, .id = 5, .jit_ns = 16, .status = STATUS_UNFINISHED);
    ADD(made, RECORD_COLLECTION, collection, .generation = 2);
    ADD(made, RECORD_LOSS, loss, .compilations = 3, .error = ENOSPC);

    struct report_data data = read_data(made, EVERYTHING);
    struct cost sum = totals_sum(&data.totals);
    assert_memory_equal(&sum, (&(struct cost){5, 15, 13, 7}), sizeof sum);
    assert_int_equal(data.totals.kinds[KIND_DYNAMIC].jit_ns, 8);
    assert_int_equal(data.totals.statuses[STATUS_FAILED], 1);
    assert_int_equal(data.totals.statuses[STATUS_UNFINISHED], 1);
    assert_int_equal(data.totals.discarded, 1);
    assert_int_equal(data.costliest.methods[0].id, 4);
    assert_int_equal(data.tiers.costs[TIER_1].jit_ns, 2);
    assert_int_equal(data.collections.by_generation[2], 1);
    assert_int_equal(data.survey.lost_compilations, 3);
    assert_non_null(strstr(data.survey.warnings->text, strerror(ENOSPC)));
    report_data_free(&data);
}

// Each size is a bit of its own. Row 2 starts before row 1, as happens with two threads.
static void add_lifetimes(struct synthetic *made)
{
    synthetic_begin_process(made, 1, 0);
    ADD_COMPILATION(made, .id = 1, .start_ns = 20, .code_bytes = 1, .kind = KIND_DYNAMIC);
    ADD_COMPILATION(made, .id = 2, .start_ns = 10, .code_bytes = 2, .kind = KIND_DYNAMIC);
    ADD_COMPILATION(made, .id = 3, .start_ns = 11, .code_bytes = 4, .collectible_module = 6);
    ADD_COMPILATION(made, .id = 4, .start_ns = 30, .code_bytes = 8, .collectible_module = 6);
    ADD_COMPILATION(made, .id = 5, .start_ns = 40, .code_bytes = 16, .kind = KIND_DYNAMIC);
    ADD(made, RECORD_FREE, free, 1, 50, KIND_DYNAMIC, 1);
    ADD(made, RECORD_FREE, free, 2, 50, KIND_DYNAMIC, 2);
    ADD(made, RECORD_MODULE_UNLOAD, module_unload, .id = 6, .time_ns = 60, .method_bytes = 12);
    synthetic_begin_process(made, 2, 100);
    ADD_COMPILATION(made, .id = 1, .code_bytes = 32, .kind = KIND_DYNAMIC);
    ADD_COMPILATION(made, .id = 2, .code_bytes = 64, .collectible_module = 6);
}

static void live_code_is_that_of_the_selection_at_its_end(void **state)
{
    static const struct {
        struct selection selection;
        uint64_t made;
        uint64_t live;
    } cases[] = {
        {{0}, 127, 112},
        {{.pid = 2}, 96, 96},
        {{.since_ns = 20}, 121, 112},
        {{.since_ns = 20, .until_ns = 55}, 25, 24},
        {{.until_ns = 20}, 6, 6},
        {{.since_ns = 100}, 96, 96},
    };
    add_lifetimes(*state);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct report_data data = read_data(*state, cases[i].selection);
        assert_int_equal(totals_sum(&data.totals).code_bytes, cases[i].made);
        assert_int_equal(totals_all_live_bytes(&data.totals), cases[i].live);
        report_data_free(&data);
    }
}

struct freed_times {
    struct lifetimes lifetimes;
    struct buffer text;
};

static enum reduction note_freed_time(void *state, const struct event *event)
{
    struct freed_times *times = state;
    uint64_t freed_ns = 0;
    bool is_freed = lifetimes_find(&times->lifetimes, event, &freed_ns);
    buffer_printf(&times->text, "%d ", is_freed ? (int)freed_ns : -1);
    return REDUCE_MORE;
}

static void a_second_pass_knows_when_code_was_freed(void **state)
{
    struct synthetic *made = *state;
    add_lifetimes(made);
    synthetic_save(made);
    struct recording recording;
    struct error error;
    assert_true(recording_open(&recording, made->root, &error));
    struct freed_times times = {0};
    const struct reducer reducers[] = {
        lifetimes_reducer(&times.lifetimes),
        {.state = &times, .types = RECORDS_OF(RECORD_COMPILATION), .take = note_freed_time},
    };
    for (size_t i = 0; i < COUNT_OF(reducers); i++) {
        struct pass pass = {.recording = &recording, .reducers = &reducers[i], .reducer_count = 1};
        struct survey survey = {0};
        assert_true(pass_run(&pass, &survey, &error));
        survey_free(&survey);
    }
    assert_string_equal(buffer_text(&times.text), "50 50 60 60 -1 -1 -1 ");
    buffer_free(&times.text);
    lifetimes_free(&times.lifetimes);
    recording_close(&recording);
}

static void assemblies_merge_by_name_and_modules_do_not(void **state)
{
    struct synthetic *made = *state;
    for (uint64_t pid = 1; pid <= 2; pid++) {
        synthetic_begin_process(made, pid, pid);
        ADD(made, RECORD_IMAGE, image, .id = pid, .flags = IMAGE_ON_DISK, .name = span_of("Shop"));
        ADD(made, RECORD_MODULE_LOAD, module_load, .id = 1, .image = pid);
        ADD_COMPILATION(made, .id = 1, .image = pid, .jit_ns = 5);
    }
    ADD(made, RECORD_MODULE_UNLOAD, module_unload, .id = 1, .image = 2);
    ADD(made, RECORD_IMAGE, image, .id = 3, .flags = IMAGE_ON_DISK | IMAGE_READY_TO_RUN,
        .name = span_of("System"));
    ADD_COMPILATION(made, .id = 2, .image = 3, .jit_ns = 50);
    ADD_COMPILATION(made, .id = 3, .image = 99);

    struct report_data data = read_data(made, EVERYTHING);
    assert_row(&data.assemblies, 0, "System", 1);
    assert_row(&data.assemblies, 1, "Shop", 2);
    assert_row(&data.assemblies, 2, "", 1);
    assert_int_equal(cost_table_at(&data.assemblies, 0)->marks, ASSEMBLY_READY_TO_RUN);
    assert_int_equal(cost_table_at(&data.assemblies, 1)->marks, ASSEMBLY_PRECOMPILABLE);
    const struct module_row *first = data.modules.rows;
    assert_true(first->pid == 1 && first->loads == 1 && first->unloads == 0);
    assert_true(first->next->pid == 2 && first->next->unloads == 1 && !first->next->next);
    report_data_free(&data);
}

static void families_fold_digits_and_overflow_into_one_row(void **state)
{
    struct synthetic *made = *state;
    synthetic_begin_process(made, 1, 0);
    ADD_COMPILATION(made, .id = 1, .name = span_of("Ordinary1"), .jit_ns = 99);
    ADD_COMPILATION(made, .id = 2, .kind = KIND_DYNAMIC, .name = span_of("Regex1_Scan"),
                    .jit_ns = 9);
    for (unsigned i = 0; i < MOST_FAMILIES + 4; i++) {
        const char name[] = {(char)('a' + i % 26), (char)('a' + i / 26 % 26),
                             (char)('a' + i / 26 / 26), '\0'};
        ADD_COMPILATION(made, .id = 10 + i, .kind = KIND_DYNAMIC, .name = span_of(name),
                        .jit_ns = 1);
    }
    ADD_COMPILATION(made, .id = 3, .kind = KIND_DYNAMIC, .name = span_of("Regex204_Scan"));

    struct report_data data = read_data(made, EVERYTHING);
    assert_int_equal(cost_table_count(&data.families), MOST_FAMILIES + 1);
    assert_row(&data.families, 0, "Regex*_Scan", 2);
    assert_row(&data.families, 1, OTHER_FAMILIES, 5);
    report_data_free(&data);
}

static void rankings_and_the_timeline_hold_in_any_order_of_arrival(void **state)
{
    struct synthetic *made = *state;
    synthetic_begin_process(made, 1, 0);
    uint64_t expected[TIMELINE_BUCKETS] = {0};
    for (uint64_t i = 0; i < 1000; i++) {
        uint64_t ms = i * 37 % 1000; // each of 0 to 999 once
        char name[16];
        (void)snprintf(name, sizeof name, "M%d", (int)ms);
        ADD_COMPILATION(made, .id = i + 1, .start_ns = ms * NS_PER_MS, .jit_ns = ms,
                        .name = span_of(name));
        expected[ms / 16] += ms;
    }
    struct report_data data = read_data(made, EVERYTHING);
    assert_int_equal(timeline_bucket_ns(&data.timeline), 16 * NS_PER_MS);
    assert_int_equal(data.timeline.count, 63);
    for (size_t i = 0; i < TIMELINE_BUCKETS; i++)
        assert_int_equal(data.timeline.buckets[i].jit_ns, expected[i]);
    for (size_t i = 0; i < COSTLIEST_COUNT; i++)
        assert_int_equal(data.costliest.methods[i].jit_ns, 999 - i);
    assert_string_equal(buffer_text(&data.costliest.methods[19].name), "M980");
    assert_true(timeline_reach(&data.timeline, UINT64_MAX) < TIMELINE_BUCKETS);
    assert_int_equal(data.timeline.buckets[0].compilations, 1000);
    report_data_free(&data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(every_status_counts_but_unfinished_time_does_not),
        SYNTHETIC_TEST(live_code_is_that_of_the_selection_at_its_end),
        SYNTHETIC_TEST(a_second_pass_knows_when_code_was_freed),
        SYNTHETIC_TEST(assemblies_merge_by_name_and_modules_do_not),
        SYNTHETIC_TEST(families_fold_digits_and_overflow_into_one_row),
        SYNTHETIC_TEST(rankings_and_the_timeline_hold_in_any_order_of_arrival),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
