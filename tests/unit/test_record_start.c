#include "record/start.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static struct record compiled(uint64_t start_ms, uint64_t jit_ms)
{
    return (struct record){RECORD_COMPILATION, .compilation = {.start_ns = start_ms * NS_PER_MS,
                                                               .jit_ns = jit_ms * NS_PER_MS}};
}

// Returns whether it is part of the start even if no host gets ready.
static bool apply(struct start_clock *clock, struct record record)
{
    uint64_t class = 0;
    start_clock_apply(clock, &record);
    return record.type == RECORD_COMPILATION &&
           start_class_of(clock, &record.compilation, &class) && !(class & START_CLASS_AFTER_PAUSE);
}

static void assert_ends(const struct start_clock *clock, uint64_t now_ms, uint64_t end_ms,
                        enum start_ending ending)
{
    struct start_end end = start_clock_end(clock, now_ms * NS_PER_MS);
    assert_int_equal(end.time_ns, end_ms * NS_PER_MS);
    assert_int_equal(end.ending, ending);
}

static void the_first_pause_ends_it_unless_a_host_gets_ready(UNUSED void **state)
{
    struct start_clock clock = {0};
    assert_true(apply(&clock, compiled(10, 2000)));
    assert_true(apply(&clock, compiled(2509, 1)));
    assert_ends(&clock, 3009, 3009, START_NOT_OVER);
    assert_ends(&clock, 3010, 2510, START_ENDS_IN_PAUSE);
    assert_false(apply(&clock, compiled(3010, 1)));
    assert_false(apply(&clock, compiled(3011, 1)));
    assert_ends(&clock, 4000, 2510, START_ENDS_IN_PAUSE);
    (void)apply(&clock, (struct record){RECORD_READY, .ready = {5000 * NS_PER_MS}});
    assert_ends(&clock, 6000, 5000, START_ENDS_READY);
}

static void churn_and_the_background_do_not_prolong_it(UNUSED void **state)
{
    struct start_clock clock = {0};
    (void)apply(&clock, compiled(10, 10));
    for (uint64_t ms = 100; ms < 3000; ms += 100) {
        struct record dynamic = compiled(ms, 1), background = compiled(ms, 50);
        dynamic.compilation.kind = KIND_DYNAMIC;
        background.compilation.flags = COMPILED_IN_BACKGROUND;
        assert_false(apply(&clock, dynamic));
        assert_int_equal(apply(&clock, background), ms <= 520);
    }
    assert_ends(&clock, 3000, 20, START_ENDS_IN_PAUSE);
}

static void it_lasts_a_minute_at_most(UNUSED void **state)
{
    struct start_clock clock = {0};
    for (uint64_t ms = 100; ms < 70000; ms += 100)
        assert_int_equal(apply(&clock, compiled(ms, 1)), ms < 60000);
    (void)apply(&clock, (struct record){RECORD_READY, .ready = {70000 * NS_PER_MS}});
    assert_ends(&clock, 80000, 60000, START_ENDS_AT_LIMIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_pause_ends_it_unless_a_host_gets_ready),
        cmocka_unit_test(churn_and_the_background_do_not_prolong_it),
        cmocka_unit_test(it_lasts_a_minute_at_most),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
