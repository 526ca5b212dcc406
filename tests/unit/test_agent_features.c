#include "agent/hooks/hooks.h"
#include "agent/jit/module_loads.h"
#include "agent/probes/probes_feature.h"
#include "agent/probes/rejit.h"
#include "agent/runtime/collections.h"
#include "agent/session/features.h"
#include "agent/session/forced_collections.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum {
    IDLE_LOW = MONITOR_MODULE_LOADS | MONITOR_ASSEMBLY_LOADS | MONITOR_JIT_COMPILATION |
               ENABLE_STACK_SNAPSHOT | ENABLE_REJIT,
    IDLE_HIGH = HIGH_MONITOR_DYNAMIC_FUNCTION_UNLOADS
};

static size_t place_of(const struct feature *feature)
{
    size_t place = 0;
    while (place < feature_count && all_features[place] != feature)
        place++;
    assert_true(place < feature_count);
    return place;
}

static void an_idle_agent_hears_of_no_exception_collection_or_event(UNUSED void **state)
{
    struct events events = features_events(false, UINT64_MAX);
    assert_int_equal(events.low, IDLE_LOW);
    assert_int_equal(events.high, IDLE_HIGH);
}

static void only_tiers_and_inlining_bring_the_event_pipe(UNUSED void **state)
{
    struct events events = features_events(true, ~(uint64_t)(FEATURE_TIERS | FEATURE_INLINING));
    assert_int_equal(events.low,
                     IDLE_LOW | MONITOR_EXCEPTIONS | MONITOR_CLASS_LOADS | MONITOR_CACHE_SEARCHES);
    assert_int_equal(events.high, IDLE_HIGH | HIGH_BASIC_GC);
    assert_int_equal(features_events(true, FEATURE_TIERS).high,
                     events.high | HIGH_MONITOR_EVENT_PIPE);
}

static void features_that_depend_on_others_come_after_them(UNUSED void **state)
{
    assert_int_equal(place_of(&modules_feature), 0);
    assert_true(place_of(&collections_feature) < place_of(&forced_collections_feature));
    assert_true(place_of(&hooks_feature) < place_of(&probes_feature));
    assert_true(place_of(&hooks_feature) < place_of(&rejit_feature));
    for (size_t i = place_of(&rejit_feature) + 1; i < feature_count; i++)
        assert_true(!all_features[i]->give_body);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_idle_agent_hears_of_no_exception_collection_or_event),
        cmocka_unit_test(only_tiers_and_inlining_bring_the_event_pipe),
        cmocka_unit_test(features_that_depend_on_others_come_after_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
