// No command reaches these functions, so only this test shows that they find libm's.
#include "cli/lazy_math.c" // NOLINT(bugprone-suspicious-include): src/cli is not a library

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static void arguments_and_results_pass_through(void **state)
{
    (void)state;
    // Through volatile pointers, so that the compiler cannot work the answers out itself.
    double (*volatile unary)(double) = log2;
    double (*volatile binary)(double, double) = pow;
    assert_true(unary(8) == 3);
    assert_true(binary(2, 10) == 1024);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(arguments_and_results_pass_through)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
