#include "base/histogram.h"
#include "support/synthetic.h"

static void buckets_meet_without_gap_or_overlap(UNUSED void **state)
{
    assert_int_equal(histogram_floor(0), 0);
    for (size_t bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        assert_int_equal(histogram_bucket(histogram_floor(bucket)), bucket);
        assert_int_equal(histogram_bucket(histogram_floor(bucket + 1) - 1), bucket);
    }
    assert_int_equal(histogram_bucket(UINT64_MAX), HISTOGRAM_BUCKETS - 1);
}

static void small_values_are_exact(UNUSED void **state)
{
    uint64_t counts[HISTOGRAM_BUCKETS] = {0};
    assert_int_equal(histogram_percentile(counts, 50), 0);
    counts[histogram_bucket(3)] = 99;
    counts[histogram_bucket(15)] = 1;
    assert_int_equal(histogram_percentile(counts, 99), 3);
    assert_int_equal(histogram_percentile(counts, 100), 15);
    counts[histogram_bucket(15)] = 2;
    assert_int_equal(histogram_percentile(counts, 99), 15);
}

static void percentiles_are_within_a_sixteenth(UNUSED void **state)
{
    enum {
        VALUES = 100
    };
    for (uint64_t step = 1; step < UINT64_C(100000000000); step = step * 3 + 1) {
        uint64_t counts[HISTOGRAM_BUCKETS] = {0};
        for (uint64_t i = 1; i <= VALUES; i++)
            counts[histogram_bucket(i * step)]++;
        for (unsigned percent = 1; percent <= VALUES; percent++) {
            uint64_t exact = percent * step;
            assert_in_range(histogram_percentile(counts, percent), exact - exact / 16,
                            exact + exact / 16);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buckets_meet_without_gap_or_overlap),
        cmocka_unit_test(small_values_are_exact),
        cmocka_unit_test(percentiles_are_within_a_sixteenth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
