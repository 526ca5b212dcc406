#include "control/switches.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static int clear_switches(UNUSED void **state)
{
    for (size_t i = 0; switches_at(i); i++)
        assert_int_equal(unsetenv(switches_at(i)->variable), 0);
    return 0;
}

static void each_variable_changes_its_own_feature_alone(UNUSED void **state)
{
    assert_int_equal(switches_from_environment(), FEATURE_HOOKS);
    for (size_t i = 0; switches_at(i); i++) {
        const struct recording_switch *row = switches_at(i);
        assert_int_equal(setenv(row->variable, "1", 1), 0);
        uint64_t features = switches_from_environment();
        assert_int_equal(features ^ DEFAULT_FEATURES, row->feature);
        for (size_t other = 0; switches_at(other); other++)
            assert_int_equal(switch_is_on(switches_at(other), features), other == i);
        assert_int_equal(unsetenv(row->variable), 0);
    }
}

static void only_a_number_other_than_zero_turns_a_switch_on(UNUSED void **state)
{
    static const char *const ignored[] = {"", "0", "yes", "1x", "-1", "1000000000000000000"};
    for (size_t i = 0; i < COUNT_OF(ignored); i++) {
        assert_int_equal(setenv("JITLEDGER_GC", ignored[i], 1), 0);
        assert_int_equal(switches_from_environment(), FEATURE_HOOKS);
    }
    assert_int_equal(setenv("JITLEDGER_GC", "2", 1), 0);
    assert_int_equal(setenv("JITLEDGER_NO_HOOKS", "1", 1), 0);
    assert_int_equal(switches_from_environment(), FEATURE_FORCED_GC);
}

static void assemblies_and_no_strings_exclude_each_other(UNUSED void **state)
{
    assert_null(switches_find_conflict(FEATURE_ASSEMBLIES | FEATURE_HOOKS));
    assert_null(switches_find_conflict(FEATURE_NO_STRINGS));
    assert_non_null(switches_find_conflict(FEATURE_ASSEMBLIES | FEATURE_NO_STRINGS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(each_variable_changes_its_own_feature_alone, clear_switches),
        cmocka_unit_test_setup(only_a_number_other_than_zero_turns_a_switch_on, clear_switches),
        cmocka_unit_test(assemblies_and_no_strings_exclude_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
