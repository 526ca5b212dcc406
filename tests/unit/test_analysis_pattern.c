#include "analysis/common/pattern.h"
#include "support/synthetic.h"

#include <fnmatch.h>

static bool matches(const char *pattern, const char *name)
{
    return pattern_matches(pattern, span_of(name));
}

static void only_star_and_question_mark_are_special(void **state)
{
    (void)state;
    assert_true(matches("*.add<int[]>", "Shop.Cart.Add<int[]>"));
    assert_false(matches("[a-z]*", "shop"));
    assert_true(matches("a\\*", "a\\b"));
    assert_true(matches("gr??e", "Größe"));
    assert_false(matches("cart*", "Shop.Cart.Add"));
    assert_true(matches("CART", "Shop.Cart.Add"));
    assert_true(matches("", ""));
}

static void fill(char text[8], const char *letters, uint64_t *seed)
{
    size_t size = synthetic_random(seed) % 8;
    for (size_t i = 0; i < size; i++)
        text[i] = letters[synthetic_random(seed) % strlen(letters)];
    text[size] = '\0';
}

static void it_agrees_with_the_c_library(void **state)
{
    (void)state;
    uint64_t seed = 7;
    for (int round = 0; round < 50000; round++) {
        char pattern[8];
        char name[8];
        fill(pattern, "abA*?", &seed);
        fill(name, "abB", &seed);
        bool expected = strpbrk(pattern, "*?") ? fnmatch(pattern, name, FNM_CASEFOLD) == 0
                                               : strcasestr(name, pattern) != NULL;
        if (matches(pattern, name) != expected)
            fail_msg("'%s' against '%s'", pattern, name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_star_and_question_mark_are_special),
        cmocka_unit_test(it_agrees_with_the_c_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
