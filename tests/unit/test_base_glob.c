#include "base/buffer.h"
#include "base/glob.h"
#include "support/synthetic.h"

#include <fnmatch.h>

static bool matches(const char *glob, const char *text, unsigned options)
{
    return glob_matches(span_of(glob), span_of(text), options);
}

static bool matches_when_fed(const char *glob_text, const char *text)
{
    struct glob glob = glob_begin(span_of(glob_text));
    glob_feed(&glob, span_of(text));
    return glob_has_matched(&glob);
}

static void each_option_adds_only_its_own_rules(UNUSED void **state)
{
    enum {
        NONE = 1 << 3, // matches without any option
        PART = GLOB_PLAIN_MATCHES_PART,
        NAME = GLOB_DOTNET_NAME,
        SETS = GLOB_SHELL_SETS,
        ALL = NONE | PART | NAME | SETS
    };
    static const struct {
        const char *glob, *text;
        unsigned matches_with;
    } cases[] = {
        {"", "", ALL},
        {"", "Shop", PART},
        {"gr??e", "Größe", ALL},
        {"gr????e", "Größe", 0},
        {"GRÖßE", "Größe", 0},
        {"cart*", "Shop.Cart.Add", 0},
        {"CART", "Shop.Cart.Add", PART},
        {"*.add<int[]>", "Shop.Cart.Add<int[]>", ALL},
        {"*(int[,])", "Add(int[,])", NONE | PART | NAME},
        {"Shop.Cart+Line::Add", "Shop.Cart.Line.Add", NAME},
        {"Pair<A,B>", "Pair<A, B>", NAME},
        {"[a-z]*", "Shop", SETS},
        {"gr[ä-ü]ße", "Größe", SETS},
        {"a\\*", "a\\b", NONE | PART | NAME},
        {"a\\*", "a*", SETS},
        {"a\\", "a\\", NONE | PART | NAME},
        {"a[b", "a[b", ALL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (unsigned option = PART; option <= NONE; option <<= 1)
            if (matches(cases[i].glob, cases[i].text, option % NONE) !=
                ((cases[i].matches_with & option) != 0))
                fail_msg("'%s' against '%s', option %u", cases[i].glob, cases[i].text, option);
}

// Replaces `out` with up to 6 of the pieces, which end with NULL.
static const char *join_some(struct buffer *out, const char *const *pieces, uint64_t *seed)
{
    size_t count = 1;
    while (pieces[count])
        count++;
    buffer_clear(out);
    for (size_t left = synthetic_random(seed) % 7; left; left--)
        buffer_append_text(out, pieces[synthetic_random(seed) % count]);
    return buffer_text(out);
}

static void check_against(bool (*oracle)(const char *glob, const char *text), unsigned options,
                          const char *const *glob_pieces, const char *const *text_pieces)
{
    const unsigned rounds = 50000;
    unsigned matched = 0;
    uint64_t seed = 7;
    struct buffer globs = {0};
    struct buffer texts = {0};
    for (unsigned round = 0; round < rounds; round++) {
        const char *glob = join_some(&globs, glob_pieces, &seed);
        const char *text = join_some(&texts, text_pieces, &seed);
        bool expected = oracle(glob, text);
        if (matches(glob, text, options) != expected)
            fail_msg("'%s' against '%s', options %u", glob, text, options);
        matched += expected;
    }
    assert_in_range(matched, rounds / 50, rounds / 2);
    buffer_free(&globs);
    buffer_free(&texts);
}

static bool libc_matches(const char *glob, const char *text)
{
    return fnmatch(glob, text, FNM_CASEFOLD) == 0;
}

static bool libc_matches_part(const char *glob, const char *text)
{
    return strpbrk(glob, "*?") ? libc_matches(glob, text) : strcasestr(text, glob) != NULL;
}

static void wildcards_agree_with_the_c_library(UNUSED void **state)
{
    static const char *const globs[] = {"a", "b", "A", "*", "?", NULL};
    static const char *const texts[] = {"a", "b", "B", NULL};
    check_against(libc_matches, 0, globs, texts);
    check_against(libc_matches_part, GLOB_PLAIN_MATCHES_PART, globs, texts);
}

static void sets_agree_with_the_c_library(UNUSED void **state)
{
    static const char *const globs[] = {"*",
                                        "*",
                                        "*",
                                        "?",
                                        "a",
                                        "]",
                                        "-",
                                        "\\*",
                                        "\\[",
                                        "[ab]",
                                        "[A-C]",
                                        "[!a]",
                                        "[^b-c]",
                                        "[]a]",
                                        "[!]]",
                                        "[a-]",
                                        "[-1]",
                                        "[c-a]",
                                        "[*?]",
                                        "[\\]]",
                                        "[a\\-c]",
                                        "[[]",
                                        "[b[:digit:]]",
                                        NULL};
    static const char *const texts[] = {"a", "B", "c", "1", "-", "]", "[", "*", NULL};
    check_against(libc_matches, GLOB_SHELL_SETS, globs, texts);
}

static void classes_agree_with_the_c_library(UNUSED void **state)
{
    static const char *const globs[] = {
        "[[:alnum:]]", "[[:alpha:]]", "[[:blank:]]", "[[:cntrl:]]", "[[:digit:]]", "[[:graph:]]",
        "[[:lower:]]", "[[:print:]]", "[[:punct:]]", "[[:space:]]", "[[:upper:]]", "[[:xdigit:]]"};
    for (size_t i = 0; i < COUNT_OF(globs); i++) {
        for (int byte = 1; byte < 0x80; byte++) {
            const char text[] = {(char)byte, '\0'};
            if (matches(globs[i], text, GLOB_SHELL_SETS) != (fnmatch(globs[i], text, 0) == 0))
                fail_msg("'%s' against byte %d", globs[i], byte);
        }
    }
}

static void a_name_matches_alike_whole_and_fed(UNUSED void **state)
{
    static const char *const globs[] = {"*", "*", "?", "a", ".", "+", ":", " ", "ö", NULL};
    static const char *const texts[] = {"A", ".", "/", ":", " ", "ö", "ä", "\xC3", NULL};
    check_against(matches_when_fed, GLOB_DOTNET_NAME, globs, texts);
}

// Each glob is made from its text, so that long ones match too, and span several words of `places`.
static void long_names_agree_with_the_c_library(UNUSED void **state)
{
    const unsigned rounds = 4000;
    unsigned matched = 0;
    uint64_t seed = 5;
    for (unsigned round = 0; round < rounds; round++) {
        char text[200] = {0}, glob[200] = {0};
        size_t size = synthetic_random(&seed) % (round % 2 ? 8 : 190), length = 0;
        for (size_t i = 0; i < size; i++) {
            text[i] = "ab."[synthetic_random(&seed) % 3];
            glob[length] = text[i];
            if (synthetic_random(&seed) % 8 == 0)
                glob[length] = "**??A"[synthetic_random(&seed) % 5];
            length += synthetic_random(&seed) % 40 != 0;
        }
        bool expected = libc_matches(glob, text);
        if (matches_when_fed(glob, text) != expected ||
            matches(glob, text, GLOB_DOTNET_NAME) != expected)
            fail_msg("'%s' against '%s'", glob, text);
        matched += expected;
    }
    assert_in_range(matched, rounds / 10, rounds - rounds / 10);
}

static void a_glob_may_be_long_and_have_many_stars(UNUSED void **state)
{
    char glob[4 * GLOB_MAX_BYTES + 1] = {0}, text[4 * GLOB_MAX_BYTES + 1] = {0};
    for (size_t i = 0; i + 1 < sizeof glob; i++)
        glob[i] = i % 2 ? 'a' : '*';
    for (unsigned options = 0; options < 2 * GLOB_SHELL_SETS; options++) {
        memset(text, 'a', sizeof text - 1);
        assert_true(matches(glob, text, options));
        assert_true(matches(text, text, options));
        text[sizeof text - 2] = 'b';
        assert_false(matches(glob, text, options));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_option_adds_only_its_own_rules),
        cmocka_unit_test(wildcards_agree_with_the_c_library),
        cmocka_unit_test(sets_agree_with_the_c_library),
        cmocka_unit_test(classes_agree_with_the_c_library),
        cmocka_unit_test(a_name_matches_alike_whole_and_fed),
        cmocka_unit_test(long_names_agree_with_the_c_library),
        cmocka_unit_test(a_glob_may_be_long_and_have_many_stars),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
