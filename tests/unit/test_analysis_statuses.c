#include "analysis/probes/statuses.h"
#include "support/synthetic.h"

#include <stdio.h>
#include <stdlib.h>

static void every_status_of_the_runtime_has_its_name(UNUSED void **state)
{
    FILE *table = fopen("tests/data/hresults.tsv", "re");
    assert_non_null(table);
    char name[64], number[16];
    size_t count = 0;
    while (fscanf(table, "%63s %15s", name, number) == 2) {
        if (count++ == 0)
            continue;
        struct explanation explanation = status_explain((uint32_t)strtoul(number, NULL, 16));
        assert_string_equal(explanation.status, name);
        assert_true(*explanation.reason && *explanation.advice);
    }
    assert_int_equal(fclose(table), 0);
    assert_true(count > 40);
}

static void system_errors_are_not_read_as_errno(UNUSED void **state)
{
    struct explanation denied = status_explain(0x80070005);
    assert_string_equal(denied.status, "E_ACCESSDENIED");
    assert_non_null(strstr(denied.reason, "error 5 (0x80070005): access is denied"));
    struct explanation rare = status_explain(0x80071234);
    assert_string_equal(rare.status, "0x80071234");
    assert_non_null(strstr(rare.reason, "operating-system error 4660"));
}

static void any_other_status_is_given_in_hexadecimal(UNUSED void **state)
{
    struct explanation other = status_explain(0x8BADF00D);
    assert_string_equal(other.status, "0x8BADF00D");
    assert_null(strstr(other.reason, "operating-system"));
    assert_non_null(other.advice);
}

static void every_cause_has_a_reason_of_its_own(UNUSED void **state)
{
    struct explanation all[CAUSE_COUNT];
    for (uint64_t cause = CAUSE_ABSTRACT; cause < CAUSE_COUNT; cause++) {
        all[cause] = probe_explain(&(struct record_probe){.state = PROBE_REFUSED, .cause = cause});
        assert_string_equal(all[cause].status, "");
        assert_non_null(all[cause].advice);
        for (uint64_t other = CAUSE_ABSTRACT; other < cause; other++)
            assert_string_not_equal(all[cause].reason, all[other].reason);
    }
}

static void a_cause_keeps_its_status_and_its_detail(UNUSED void **state)
{
    struct explanation beside = probe_explain(&(struct record_probe){
        .state = PROBE_REFUSED, .cause = CAUSE_NOTIFICATION_ONLY, .status = 0x8013137C});
    assert_string_equal(beside.status, "CORPROF_E_REJIT_NOT_ENABLED");
    assert_non_null(strstr(beside.reason, "another profiler"));
    struct explanation rewrite = probe_explain(&(struct record_probe){
        .state = PROBE_REFUSED, .cause = CAUSE_REWRITE, .detail = span_of("%s at IL_0004")});
    assert_non_null(strstr(rewrite.reason, ": %s at IL_0004"));
}

static void pending_is_explained_and_applied_is_not(UNUSED void **state)
{
    struct explanation pending = probe_explain(&(struct record_probe){.state = PROBE_PENDING});
    assert_non_null(strstr(pending.reason, "not called"));
    struct explanation applied = probe_explain(&(struct record_probe){.state = PROBE_APPLIED});
    assert_string_equal(applied.reason, "");
    assert_null(applied.advice);
}

static void a_probe_that_may_miss_calls_is_never_said_to_be_uncalled(UNUSED void **state)
{
    for (uint64_t gap = 1; gap <= GAP_CALLERS_UNREAD; gap <<= 1) {
        struct explanation doubt =
            probe_explain(&(struct record_probe){.state = PROBE_PENDING, .gaps = gap});
        assert_non_null(strstr(doubt.reason, "no call was counted"));
        assert_non_null(doubt.advice);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_status_of_the_runtime_has_its_name),
        cmocka_unit_test(system_errors_are_not_read_as_errno),
        cmocka_unit_test(any_other_status_is_given_in_hexadecimal),
        cmocka_unit_test(every_cause_has_a_reason_of_its_own),
        cmocka_unit_test(a_cause_keeps_its_status_and_its_detail),
        cmocka_unit_test(pending_is_explained_and_applied_is_not),
        cmocka_unit_test(a_probe_that_may_miss_calls_is_never_said_to_be_uncalled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
