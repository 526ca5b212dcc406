#include "base/span.h"
#include "clr/versions.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static void versions_before_the_table_are_refused(UNUSED void **state)
{
    assert_int_equal(runtime_version_oldest()->major, 8);
    for (unsigned major = 0; major < 8; major++) {
        assert_null(runtime_version_find(major));
        assert_false(runtime_version_is_supported(major));
    }
}

static void every_version_up_to_the_newest_has_a_row(UNUSED void **state)
{
    const struct runtime_version *newest = runtime_version_newest();
    for (unsigned major = 8; major <= newest->major; major++) {
        assert_int_equal(runtime_version_find(major)->major, major);
        assert_false(runtime_version_find(major)->is_unknown);
    }
    assert_true(runtime_version_find(newest->major + 1)->is_unknown);
}

static void an_unknown_version_is_tried_without_reading_its_memory(UNUSED void **state)
{
    const struct runtime_version *future = runtime_version_find(99);
    assert_true(runtime_version_is_supported(99));
    assert_null(future->method_desc);
    assert_null(future->field_desc);
    assert_null(future->async_data);
}

static void no_rundown_counts_as_free(UNUSED void **state)
{
    for (unsigned major = 8; major < 100; major++)
        assert_true(runtime_version_find(major)->rundown_ns_per_method > 0);
}

static void layouts_and_faults_belong_to_the_versions_that_have_them(UNUSED void **state)
{
    for (unsigned major = 8; major <= 11; major++) {
        const struct runtime_version *version = runtime_version_find(major);
        assert_int_equal(version->method_desc != NULL, major <= 9);
        assert_non_null(version->field_desc);
        assert_int_equal(version->async_data != NULL, major == 11);
        assert_int_equal(version->reads_dotnet_profiler_variables, major == 11);
        assert_int_equal(version->crashes_on_inlining_after_revert, major == 8);
        assert_int_equal(version->hides_hot_reload_refusal, major == 8);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(versions_before_the_table_are_refused),
        cmocka_unit_test(every_version_up_to_the_newest_has_a_row),
        cmocka_unit_test(an_unknown_version_is_tried_without_reading_its_memory),
        cmocka_unit_test(no_rundown_counts_as_free),
        cmocka_unit_test(layouts_and_faults_belong_to_the_versions_that_have_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
