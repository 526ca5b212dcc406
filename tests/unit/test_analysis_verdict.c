#include "analysis/findings/verdict.h"
#include "base/clock.h"
#include "base/hash.h"
#include "support/synthetic.h"

#define APPLY(ledger, image, record_type, member, ...) \
    assert_true(ledger_apply(                          \
        ledger, &(struct record){.type = (record_type), .member = {__VA_ARGS__}}, image))

// A site makes its methods, then full collections run, and after one of them some are freed.
struct story {
    const char *name;
    enum finding_kind expected;
    uint64_t made;
    uint64_t bodies;
    uint64_t shapes;
    uint64_t filling_ms;
    uint64_t collections;
    uint64_t pause_ms; // after each collection
    uint64_t freed;
    uint64_t freed_after;
    uint64_t quiet_ms;
};

static const struct story stories[] = {
    {"kept", FINDING_LEAK, 50, 1, 1, 100, 3, 1, 0, 0, 0},
    {"too few", FINDING_NONE, 49, 1, 1, 100, 3, 1, 0, 0, 0},
    {"no collection", FINDING_GROWTH, 50, 1, 1, 100, 0, 0, 0, 0, 0},
    {"two quick collections", FINDING_GROWTH, 50, 1, 1, 100, 2, 199, 0, 0, 0},
    {"two slow collections", FINDING_LEAK, 50, 1, 1, 100, 2, 200, 0, 0, 0},
    {"all freed", FINDING_CHURN, 50, 1, 1, 100, 3, 1, 50, 2, 0},
    {"all freed, all different", FINDING_NONE, 500, 500, 500, 100, 3, 1, 500, 2, 0},
    {"a tenth freed", FINDING_CHURN, 100, 1, 1, 100, 2, 1, 10, 2, 0},
    {"less than a tenth freed", FINDING_GROWTH, 100, 1, 1, 100, 2, 1, 9, 2, 0},
    {"finalizers lag", FINDING_CHURN, 500, 1, 1, 100, 5, 1, 100, 5, 0},
    {"older than the freed", FINDING_LEAK, 500, 1, 1, 100, 6, 1, 100, 5, 0},
    {"a late free excuses little", FINDING_LEAK, 500, 1, 1, 100, 20, 1, 1, 20, 0},
    {"survivors under 200 KB", FINDING_CHURN, 2000, 1, 1, 100, 3, 1, 1951, 2, 0},
    {"survivors at 200 KB", FINDING_LEAK, 2000, 1, 1, 100, 3, 1, 1950, 2, 0},
    {"1,000 survivors", FINDING_LEAK, 30000, 1, 1, 100, 3, 1, 29000, 2, 0},
    {"one body, a pause", FINDING_LEAK, 50, 1, 1, 100, 3, 1, 0, 0, 59000},
    {"one body, flat", FINDING_NONE, 50, 1, 1, 100, 3, 1, 0, 0, 60000},
    {"one shape, still filling", FINDING_LEAK, 300, 300, 1, 1000, 3, 1, 0, 0, 300},
    {"one shape, flat", FINDING_NONE, 300, 300, 1, 1000, 3, 1, 0, 0, 500},
    {"one shape, flat, no collection", FINDING_NONE, 300, 300, 1, 1000, 0, 0, 0, 0, 500},
    {"one shape, closing collections", FINDING_LEAK, 60, 60, 1, 10, 3, 20, 0, 0, 0},
    {"many of one shape, a pause", FINDING_LEAK, 1000, 1000, 1, 1000, 3, 1, 0, 0, 2000},
    {"many of one shape, flat", FINDING_NONE, 1000, 1000, 1, 1000, 3, 1, 0, 0, 3000},
    {"two to a shape", FINDING_NONE, 100, 100, 50, 100, 3, 1, 0, 0, 0},
    {"all different", FINDING_NONE, 990, 990, 990, 100, 3, 1, 0, 0, 0},
    {"many, all different", FINDING_LEAK, 1000, 1000, 1000, 100, 3, 1, 0, 0, 0},
};

static struct verdict judge(struct ledger *ledger, uint64_t now_ns)
{
    ledger_settle(ledger, now_ns);
    struct ledger_entry entry = {0};
    assert_true(ledger_next(ledger, &entry));
    struct verdict verdict = verdict_of(entry.stats, &(struct clues){0},
                                        &(struct circumstances){.clock = ledger->clock});
    ledger_free(ledger);
    return verdict;
}

static enum finding_kind play(const struct story *story, uint64_t start_ns)
{
    struct ledger ledger = {0};
    for (uint64_t i = 0; i < story->made; i++)
        APPLY(&ledger, NULL, RECORD_COMPILATION, compilation, .kind = KIND_DYNAMIC, .code_bytes = 9,
              .start_ns = start_ns + i * story->filling_ms * NS_PER_MS / story->made,
              .body = hash_pair(i % story->bodies, 1), .shape = hash_pair(i % story->shapes, 2));
    uint64_t now_ns = start_ns + story->filling_ms * NS_PER_MS;
    for (uint64_t epoch = 1; epoch <= story->collections; epoch++) {
        APPLY(&ledger, NULL, RECORD_COLLECTED, collected, .time_ns = now_ns, .epoch = epoch);
        for (uint64_t i = 0; epoch == story->freed_after && i < story->freed; i++)
            APPLY(&ledger, NULL, RECORD_FREE, free, .time_ns = now_ns, .kind = KIND_DYNAMIC);
        now_ns += story->pause_ms * NS_PER_MS;
    }
    return judge(&ledger, now_ns + story->quiet_ms * NS_PER_MS).kind;
}

static void each_story_has_its_verdict_early_or_late_in_a_process(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(stories); i++)
        if (play(&stories[i], 0) != stories[i].expected ||
            play(&stories[i], 86400 * NS_PER_SECOND) != stories[i].expected)
            fail_msg("%s", stories[i].name);
}

// 60 methods are made 20 µs apart, but for one wait before the one with that number.
static enum finding_kind judge_interrupted_burst(uint64_t bodies, uint64_t waiting,
                                                 uint64_t wait_ms)
{
    struct ledger ledger = {0};
    uint64_t now_ns = NS_PER_SECOND;
    for (uint64_t i = 0; i < 60; i++) {
        now_ns += i == waiting ? wait_ms * NS_PER_MS : NS_PER_MS / 50;
        APPLY(&ledger, NULL, RECORD_COMPILATION, compilation, .kind = KIND_DYNAMIC, .code_bytes = 9,
              .start_ns = now_ns, .body = hash_pair(i % bodies, 1), .shape = 1);
    }
    for (uint64_t epoch = 1; epoch <= 3; epoch++)
        APPLY(&ledger, NULL, RECORD_COLLECTED, collected, .time_ns = ++now_ns, .epoch = epoch);
    return judge(&ledger, now_ns).kind;
}

static void losing_the_processor_in_a_burst_changes_no_verdict(void **state)
{
    (void)state;
    for (uint64_t waiting = 1; waiting < 60; waiting++) {
        for (uint64_t wait_ms = 1; wait_ms < 100; wait_ms *= 3) {
            assert_int_equal(judge_interrupted_burst(1, waiting, wait_ms), FINDING_LEAK);
            assert_int_equal(judge_interrupted_burst(60, waiting, wait_ms), FINDING_LEAK);
        }
    }
}

static enum finding_kind judge_two_quick_collections(uint64_t finalized_epoch)
{
    struct ledger ledger = {0};
    for (int i = 0; i < 50; i++)
        APPLY(&ledger, NULL, RECORD_COMPILATION, compilation, .kind = KIND_DYNAMIC, .code_bytes = 9,
              .start_ns = 1, .body = 1, .shape = 1);
    for (uint64_t epoch = 1; epoch <= 2; epoch++) {
        APPLY(&ledger, NULL, RECORD_COLLECTED, collected, .time_ns = 10 * epoch, .epoch = epoch);
        if (epoch == finalized_epoch)
            APPLY(&ledger, NULL, RECORD_COLLECTED, collected, .time_ns = 10 * epoch + 1,
                  .epoch = epoch, .is_finalized = 1);
    }
    return judge(&ledger, 30).kind;
}

static void two_collections_suffice_once_the_finalizers_of_the_last_have_run(void **state)
{
    (void)state;
    assert_int_equal(judge_two_quick_collections(1), FINDING_GROWTH);
    assert_int_equal(judge_two_quick_collections(2), FINDING_LEAK);
}

// Each method is freed `delay` collections after its birth, as in a cache that evicts.
static void steady_churn_is_never_a_leak_whenever_it_is_judged(void **state)
{
    (void)state;
    for (uint64_t delay = 2; delay <= 6; delay++) {
        for (uint64_t epochs = delay; epochs < 30; epochs++) {
            struct ledger ledger = {0};
            for (uint64_t epoch = 0; epoch < epochs; epoch++) {
                uint64_t ended_ns = (epoch + 1) * NS_PER_SECOND;
                for (int i = 0; i < 100; i++)
                    APPLY(&ledger, NULL, RECORD_COMPILATION, compilation, .kind = KIND_DYNAMIC,
                          .code_bytes = 9, .start_ns = ended_ns - 1, .body = 1, .shape = 1,
                          .epoch = epoch);
                APPLY(&ledger, NULL, RECORD_COLLECTED, collected, .time_ns = ended_ns,
                      .epoch = epoch + 1);
                for (int i = 0; i < 100 && epoch + 1 >= delay; i++)
                    APPLY(&ledger, NULL, RECORD_FREE, free, .time_ns = ended_ns,
                          .kind = KIND_DYNAMIC, .epoch = epoch + 1 - delay);
            }
            assert_int_equal(judge(&ledger, (epochs + 1) * NS_PER_SECOND).kind, FINDING_CHURN);
        }
    }
}

// Loads `count` modules, collects five times, and unloads those from `first` to `last`.
static struct verdict judge_modules(uint64_t flags, uint64_t count, uint64_t first, uint64_t last)
{
    struct ledger ledger = {0};
    const struct record_image image = {.flags = flags};
    for (uint64_t id = 1; id <= count; id++)
        APPLY(&ledger, &image, RECORD_MODULE_LOAD, module_load, .id = id, .time_ns = id);
    for (uint64_t epoch = 1; epoch <= 5 && (flags & IMAGE_COLLECTIBLE); epoch++) {
        APPLY(&ledger, NULL, RECORD_COLLECTED, collected, .time_ns = 100 + epoch, .epoch = epoch);
        for (uint64_t id = first; epoch == 3 && id <= last; id++)
            APPLY(&ledger, &image, RECORD_MODULE_UNLOAD, module_unload, .id = id, .time_ns = 104);
    }
    return judge(&ledger, 200);
}

static void assemblies_that_cannot_unload_need_no_collection(void **state)
{
    (void)state;
    assert_int_equal(judge_modules(IMAGE_EMITTED, 9, 0, 0).kind, FINDING_NONE);
    assert_int_equal(judge_modules(IMAGE_EMITTED, 10, 0, 0).kind, FINDING_LEAK);
    assert_int_equal(judge_modules(0, 50, 0, 0).subject, SUBJECT_PERMANENT);
}

static void a_straggler_needs_more_and_later_siblings_that_went(void **state)
{
    (void)state;
    const uint64_t flags = IMAGE_ON_DISK | IMAGE_COLLECTIBLE;
    struct verdict verdict = judge_modules(flags, 20, 2, 20);
    assert_int_equal(verdict.kind, FINDING_LEAK);
    assert_int_equal(verdict.subject, SUBJECT_STRAGGLER);
    assert_int_equal(verdict.live, 1);
    assert_int_equal(judge_modules(flags, 20, 1, 19).kind, FINDING_NONE); // the one in use
    assert_int_equal(judge_modules(flags, 18, 10, 18).kind, FINDING_NONE);
    assert_int_equal(judge_modules(flags, 50, 1, 50).kind, FINDING_CHURN);
    assert_int_equal(judge_modules(flags, 50, 0, 0).kind, FINDING_LEAK);
}

static void the_methods_of_one_loaded_assembly_are_no_pile(void **state)
{
    (void)state;
    struct ledger ledger = {0};
    const struct record_image from_bytes = {0};
    for (uint64_t i = 0; i < 2000; i++)
        APPLY(&ledger, &from_bytes, RECORD_COMPILATION, compilation, .code_bytes = 9, .start_ns = i,
              .body = 1, .shape = 1);
    APPLY(&ledger, NULL, RECORD_COLLECTED, collected, .time_ns = 2000, .epoch = 3);
    assert_int_equal(judge(&ledger, 2000).kind, FINDING_NONE);
}

static void earlier_methods_are_no_leak_for_one_that_joins_them_late(void **state)
{
    (void)state;
    struct ledger ledger = {0};
    for (uint64_t i = 0; i < 2000; i++)
        APPLY(&ledger, NULL, RECORD_COMPILATION, compilation, .kind = KIND_DYNAMIC, .code_bytes = 9,
              .origin = ORIGIN_EARLIER, .start_ns = i == 0 ? 50 * NS_PER_MS : 0);
    APPLY(&ledger, NULL, RECORD_COLLECTED, collected, .time_ns = NS_PER_SECOND, .epoch = 3);
    assert_int_equal(judge(&ledger, NS_PER_SECOND).kind, FINDING_NONE);
}

// These are the last 26 entries of a cache with 88 places, in a process that was short of
// processors.
static enum finding_kind judge_after_attach(uint64_t end_ms)
{
    static const uint64_t times_ms[] = {231,  261,  372,  519,  777,  1000, 1631, 1890, 2594,
                                        3261, 3333, 3593, 3669, 3888, 5000, 5260, 5407, 5557,
                                        5743, 5852, 5928, 6080, 6111, 6151, 6519, 6780};
    struct ledger ledger = {0};
    for (uint64_t i = 0; i < COUNT_OF(times_ms); i++)
        APPLY(&ledger, NULL, RECORD_COMPILATION, compilation, .kind = KIND_DYNAMIC, .code_bytes = 9,
              .start_ns = times_ms[i] * NS_PER_MS, .body = hash_pair(i, 1), .shape = 1);
    APPLY(&ledger, NULL, RECORD_COLLECTED, collected, .time_ns = end_ms * NS_PER_MS, .epoch = 3);
    ledger_settle(&ledger, end_ms * NS_PER_MS);
    struct ledger_entry entry = {0};
    assert_true(ledger_next(&ledger, &entry));
    struct circumstances around = {.clock = ledger.clock, .is_attached = true};
    struct verdict verdict = verdict_of(entry.stats, &(struct clues){.earlier_live = 57}, &around);
    ledger_free(&ledger);
    return verdict.kind;
}

static void the_last_entries_of_an_earlier_cache_are_no_leak(void **state)
{
    (void)state;
    assert_int_equal(judge_after_attach(6800), FINDING_LEAK);
    assert_int_equal(judge_after_attach(8333), FINDING_GROWTH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_story_has_its_verdict_early_or_late_in_a_process),
        cmocka_unit_test(losing_the_processor_in_a_burst_changes_no_verdict),
        cmocka_unit_test(two_collections_suffice_once_the_finalizers_of_the_last_have_run),
        cmocka_unit_test(steady_churn_is_never_a_leak_whenever_it_is_judged),
        cmocka_unit_test(assemblies_that_cannot_unload_need_no_collection),
        cmocka_unit_test(a_straggler_needs_more_and_later_siblings_that_went),
        cmocka_unit_test(the_methods_of_one_loaded_assembly_are_no_pile),
        cmocka_unit_test(earlier_methods_are_no_leak_for_one_that_joins_them_late),
        cmocka_unit_test(the_last_entries_of_an_earlier_cache_are_no_leak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
