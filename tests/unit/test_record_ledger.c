#include "base/hash.h"
#include "record/ledger.h"
#include "support/synthetic.h"

static void a_sketch_is_exact_while_it_has_room_and_close_after(void **state)
{
    (void)state;
    struct sketch whole = {0};
    struct sketch halves[2] = {0};
    for (uint64_t i = 1; i <= 20000; i++) {
        sketch_add(&whole, hash_pair(i, 0));
        sketch_add(&whole, hash_pair(i / 2 + 1, 0));
        sketch_add(&halves[i % 2], hash_pair(i, 0));
        assert_int_equal(whole.is_estimate, i > SKETCH_SIZE);
        if (whole.is_estimate)
            assert_in_range(sketch_distinct(&whole, 2 * i), i * 6 / 10, i * 14 / 10);
        else
            assert_int_equal(sketch_distinct(&whole, 2 * i), i);
    }
    sketch_merge(&halves[0], &halves[1]);
    assert_memory_equal(halves[0].smallest, whole.smallest, sizeof whole.smallest);
}

static void merged_populations_equal_one_that_saw_everything(void **state)
{
    (void)state;
    for (uint64_t round = 1; round <= 200; round++) {
        uint64_t seed = hash_pair(round, 1) | 1;
        struct population whole = {0};
        struct population parts[3] = {0};
        uint64_t epoch = 0;
        for (uint64_t i = 0; i < 300; i++) {
            struct population *part = &parts[synthetic_random(&seed) % (i < 200 ? 3 : 2)];
            uint64_t time_ns = i * i * round * 1000 + synthetic_random(&seed) % 50000000;
            epoch += synthetic_random(&seed) % 20 ? 0 : synthetic_random(&seed) % 11;
            population_add(&whole, epoch, time_ns);
            population_add(part, epoch, time_ns);
            if (i % 3 == 0) {
                assert_int_equal(population_remove(&whole, 1, epoch, epoch + 2, time_ns * 2), 1);
                assert_int_equal(population_remove(part, 1, epoch, epoch + 2, time_ns * 2), 1);
            }
        }
        struct population sum = {0};
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            population_merge(&sum, &parts[(i + round) % COUNT_OF(parts)]);
        assert_memory_equal(&sum, &whole, sizeof sum);
        assert_int_equal(population_born_by(&sum, epoch), 200);
    }
}

#define APPLY(ledger, image, record_type, member, ...) \
    assert_true(ledger_apply(                          \
        ledger, &(struct record){.type = (record_type), .member = {__VA_ARGS__}}, image))

static const struct creator_stats *only_stats(const struct ledger *ledger)
{
    struct ledger_entry entry = {0};
    assert_int_equal(ledger->creators.count, 1);
    assert_true(ledger_next(ledger, &entry));
    return entry.stats;
}

static void only_generated_methods_are_counted_and_each_once(void **state)
{
    (void)state;
    struct ledger ledger = {0};
    const struct record_image emitted = {.flags = IMAGE_EMITTED | IMAGE_COLLECTIBLE};
    APPLY(&ledger, NULL, RECORD_COMPILATION, compilation, .code_bytes = 1);
    APPLY(&ledger, NULL, RECORD_COMPILATION, compilation, .kind = KIND_STUB, .shape = 1);
    APPLY(&ledger, NULL, RECORD_COMPILATION, compilation, .origin = ORIGIN_AGENT, .shape = 1);
    APPLY(&ledger, &emitted, RECORD_MODULE_LOAD, module_load, .id = 4, .creator = 7);
    APPLY(&ledger, &emitted, RECORD_COMPILATION, compilation, .creator = 7, .shape = 1,
          .collectible_module = 4, .code_bytes = 2, .epoch = 1);
    APPLY(&ledger, &emitted, RECORD_COMPILATION, compilation, .creator = 7, .flags = COMPILED_AGAIN,
          .collectible_module = 4, .code_bytes = 4);
    const struct creator_stats *stats = only_stats(&ledger);
    assert_int_equal(stats->compilations, 2);
    assert_int_equal(population_live(&stats->methods), 1);
    assert_int_equal(creator_stats_live_bytes(stats), 6);
    assert_int_equal(ledger.live_bytes, 6);

    APPLY(&ledger, &emitted, RECORD_MODULE_UNLOAD, module_unload, .id = 4);
    APPLY(&ledger, &emitted, RECORD_MODULE_UNLOAD, module_unload, .id = 3, .creator = 7);
    APPLY(&ledger, NULL, RECORD_FREE, free, .kind = KIND_DYNAMIC, .creator = 7, .code_bytes = 8);
    assert_int_equal(stats->methods.freed, 1);
    assert_int_equal(stats->modules.freed, 1);
    assert_int_equal(stats->freed_bytes, 6);
    assert_int_equal(ledger.live_bytes, 0);
    ledger_free(&ledger);
}

static void a_long_pattern_is_cut_between_characters(void **state)
{
    (void)state;
    struct buffer pattern = {0};
    buffer_append_text(&pattern, "^");
    for (int i = 0; i < 100; i++)
        buffer_append_text(&pattern, "é");
    struct creator_stats stats = {0};
    creator_stats_add_method(&stats, &(struct record_compilation){.pattern = buffer_span(&pattern)},
                             0);
    assert_string_equal(stats.pattern + 89, "é...");
    assert_false(stats.has_other_patterns);
    creator_stats_add_method(&stats, &(struct record_compilation){.pattern = span_of("a")}, 0);
    assert_true(stats.has_other_patterns);
    buffer_free(&pattern);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sketch_is_exact_while_it_has_room_and_close_after),
        cmocka_unit_test(merged_populations_equal_one_that_saw_everything),
        cmocka_unit_test(only_generated_methods_are_counted_and_each_once),
        cmocka_unit_test(a_long_pattern_is_cut_between_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
