#include "cli/common/quantity.c" // NOLINT(bugprone-suspicious-include): src/cli is not a library

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void each_kind_reads_its_own_units(UNUSED void **state)
{
    static const struct {
        enum quantity_kind kind;
        const char *text;
        uint64_t value;
    } cases[] = {
        {QUANTITY_NUMBER, "007", 7},
        {QUANTITY_NUMBER, "18446744073709551615", UINT64_MAX},
        {QUANTITY_COUNT, "20000", 20000},
        {QUANTITY_COUNT, "0.03k", 30},
        {QUANTITY_COUNT, "2M", 2000000},
        {QUANTITY_DURATION, "0", 0},
        {QUANTITY_DURATION, "0.3s", 300000000},
        {QUANTITY_DURATION, ".5 MS", 500000},
        {QUANTITY_DURATION, "1.5m", 90000000000},
        {QUANTITY_DURATION, "2min", 120000000000},
        {QUANTITY_DURATION, "1.h", 3600000000000},
        {QUANTITY_DURATION, "7µs", 7000},
        {QUANTITY_DURATION, "7us", 7000},
        {QUANTITY_DURATION, "1.9ns", 1},
        {QUANTITY_FILE_SIZE, "1048576", 1048576},
        {QUANTITY_FILE_SIZE, "2k", 2048},
        {QUANTITY_FILE_SIZE, "64M", 67108864},
        {QUANTITY_FILE_SIZE, "500mib", 524288000},
        {QUANTITY_FILE_SIZE, "1.5 GB", 1610612736},
        {QUANTITY_FILE_SIZE, "1024T", 1125899906842624},
        {QUANTITY_CODE_SIZE, "12b", 12},
        {QUANTITY_CODE_SIZE, "2k", 2000},
        {QUANTITY_CODE_SIZE, "1.5GB", 1500000000},
        {QUANTITY_CODE_SIZE, "1.5MiB", 1572864},
        {QUANTITY_PERCENT, "499.9 % ", 4999000},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t value = 1234;
        if (!quantity_parse(cases[i].text, cases[i].kind, &value))
            fail_msg("'%s' was refused", cases[i].text);
        assert_int_equal(value, cases[i].value);
    }
}

static void anything_else_is_refused(UNUSED void **state)
{
    static const struct {
        enum quantity_kind kind;
        const char *texts[10];
    } cases[] = {
        {QUANTITY_NUMBER, {"", "-1", "+1", " 1", "1 ", "1.", "1k", "0x10", "18446744073709551616"}},
        {QUANTITY_COUNT, {"1.5", "5ms", "1G", "1KB", "5%", "k"}},
        {QUANTITY_DURATION, {"5", "0.0", "s", ".s", "1d", "1s2", "1m s", "18446744073.8s"}},
        {QUANTITY_FILE_SIZE, {"1X", "1GG", "1e9", "1.2.3M", "1iB", "16777216T"}},
        {QUANTITY_CODE_SIZE, {"1.5", "1.5B", "1T", "1s"}},
        {QUANTITY_PERCENT, {"0", "%", "5%%"}},
    };
    uint64_t value = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (const char *const *text = cases[i].texts; *text; text++)
            if (quantity_parse(*text, cases[i].kind, &value))
                fail_msg("'%s' was accepted", *text);
}

static void a_duration_is_written_in_its_largest_exact_unit(UNUSED void **state)
{
    static const char *const texts[] = {"2h", "90m", "61s", "1500ms", "1001us", "1001ns"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        uint64_t ns = 0;
        struct buffer written = {0};
        assert_true(quantity_parse(texts[i], QUANTITY_DURATION, &ns));
        quantity_append_duration(&written, ns);
        assert_string_equal(buffer_text(&written), texts[i]);
        buffer_free(&written);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_reads_its_own_units),
        cmocka_unit_test(anything_else_is_refused),
        cmocka_unit_test(a_duration_is_written_in_its_largest_exact_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
