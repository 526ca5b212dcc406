#include "metadata/near_names.h"
#include "metadata/probe_pattern.h"
#include "support/synthetic.h"

#include <stdio.h>

static struct probe_pattern parsed(const char *text)
{
    struct probe_pattern pattern;
    struct error error;
    if (!probe_pattern_parse(span_of(text), &pattern, &error))
        fail_msg("%s", error.message);
    return pattern;
}

static void names_match_as_people_type_them(UNUSED void **state)
{
    static const struct {
        const char *pattern, *type, *method;
        bool matches;
    } cases[] = {
        {"Shop.Cart.Add", "Shop.Cart", "Add", true},
        {" shop . CART.add\r", "Shop.Cart", "Add", true},
        {"Cart.Add", "Shop.Cart", "Add", false},
        {"Shop.Cart.Ad", "Shop.Cart", "Add", false},
        {"Shop.*", "Shop.Cart.Line", "Add", true},
        {"Shop.*", "Shopping", "Add", false},
        {"*.A?d", "Shop.Cart", "Add", true},
        {"Shop.Gr??e", "Shop", "Größe", true},
        {"Shop.Gr????e", "Shop", "Größe", false},
        {"Shop.[A]dd", "Shop", "Add", false},
        {"Shop.Larger", "Shop", "Larger<T>", true},
        {"Shop.Larger<T>", "Shop", "Larger<T>", true},
        {"Shop.Larger<*>", "Shop", "Larger", false},
        {"Map.Get<R>", "Map<K, V>", "Get<R>", true},
        {"Map<K,V>.Get", "Map<K, V>", "Get<R>", true},
        {"Map<K>.Get", "Map<K, V>", "Get", false},
        {"Bag.IList.Add", "Bag", "IList<List<T>>.Add", true},
        {"Shop.Cart+Line::Add", "Shop.Cart.Line", "Add", true},
        {"Shop.Cart/Line::.ctor", "Shop.Cart.Line", ".ctor", true},
        {"Shop.*", "Shop.<>c", "Run", false},
        {"Shop.*", "Shop", "<Main>b__0", false},
        {"Shop.*<*>", "Shop", "<Main>g__Local<T>", false},
        {"Shop.<*", "Shop.<>c", "<Main>b__0", true},
        {"Program.<Main>$", "Program", "<Main>$", true},
        {"*.<Run>d__1.MoveNext", "Shop.<Run>d__1<T>", "MoveNext", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct probe_pattern pattern = parsed(cases[i].pattern);
        char name[64];
        (void)snprintf(name, sizeof name, "%s.%s", cases[i].type, cases[i].method);
        if (probe_pattern_matches(&pattern, span_of(name), span_of("(): void")) != cases[i].matches)
            fail_msg("'%s' against '%s'", cases[i].pattern, name);
        if (cases[i].matches && !probe_pattern_may_match_type(&pattern, span_of(cases[i].type)))
            fail_msg("'%s' passes over the type '%s'", cases[i].pattern, cases[i].type);
    }
    struct probe_pattern pattern = parsed("Shop.*");
    assert_false(probe_pattern_may_match_type(&pattern, span_of("System.String")));
}

static void parameters_need_no_spaces_or_namespaces(UNUSED void **state)
{
    static const struct {
        const char *pattern, *signature;
        bool matches;
    } cases[] = {
        {"M()", "(): int", true},
        {"M()", "(int): int", false},
        {"M(int)", "(int, int): int", false},
        {"M(int)", "(uint): int", false},
        {"M( int,STRING )", "(int, string): void", true},
        {"M(int, string): void", "(int, string): void", true},
        {"M(Int32, System.String)", "(int, string): void", true},
        {"M(int, *)", "(int, string, bool): void", true},
        {"M(*)", "(): void", true},
        {"M(ref Line[])", "(ref Shop.Cart.Line[]): void", true},
        {"M(Cart.Line)", "(Shop.Cart.Line): void", true},
        {"M(ine)", "(Shop.Cart.Line): void", false},
        {"M(Shop.Line)", "(Shop.Cart.Line): void", false},
        {"M(List<Line>)", "(System.Collections.Generic.List<Shop.Line>): void", true},
        {"M((int, int), int)", "((int, int), int): (int, int)", true},
        {"M(int)", "", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct probe_pattern pattern = parsed(cases[i].pattern);
        if (probe_pattern_matches(&pattern, span_of("M"), span_of(cases[i].signature)) !=
            cases[i].matches)
            fail_msg("'%s' against '%s'", cases[i].pattern, cases[i].signature);
    }
}

static bool matches_assembly(const char *text, const char *assembly)
{
    struct probe_pattern pattern = parsed(text);
    return probe_pattern_matches_assembly(&pattern, span_of(assembly));
}

static void an_assembly_is_a_glob_or_a_file_name(UNUSED void **state)
{
    assert_true(matches_assembly("M", "Shop"));
    assert_true(matches_assembly("shop.DLL ! M", "Shop"));
    assert_true(matches_assembly("Shop.*!M", "Shop.Core"));
    assert_false(matches_assembly("Shop.*!M", "Shop"));
    assert_false(matches_assembly("Shop!M", "Shop.Core"));
    assert_int_equal(parsed("Shop!0x0600aBcD").token, 0x0600ABCD);
}

static void a_bad_pattern_says_what_is_wrong(UNUSED void **state)
{
    char too_long[PATTERN_MAX_BYTES + 2] = {0};
    memset(too_long, 'a', PATTERN_MAX_BYTES + 1);
    const char *const cases[][2] = {
        {" ", "names no method"},
        {"Shop!", "names no method"},
        {"!M", "no assembly"},
        {"A!B!M", "more than one"},
        {"M(int", "no ')'"},
        {"M)", "no '('"},
        {"M()x", "follows"},
        {"A\nB", "line break"},
        {"0x06000001", "takes an assembly"},
        {"A!0x0", "not 0"},
        {"A!0x106000001", "8 hexadecimal"},
        {"A!0x6g", "8 hexadecimal"},
        {too_long, "longer than"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct probe_pattern pattern;
        struct error error;
        assert_false(probe_pattern_parse(span_of(cases[i][0]), &pattern, &error));
        if (!strstr(error.message, cases[i][1]))
            fail_msg("%s", error.message);
    }
}

static void many_stars_take_no_exponential_time(UNUSED void **state)
{
    char text[PATTERN_MAX_BYTES + 1] = {0}, name[2000] = {0};
    for (size_t i = 0; i < PATTERN_MAX_BYTES; i++)
        text[i] = i % 2 ? 'a' : '*';
    memset(name, 'a', sizeof name - 1);
    struct probe_pattern pattern = parsed(text);
    assert_true(probe_pattern_matches(&pattern, span_of(name), span_of("")));
    name[sizeof name - 2] = 'b';
    assert_false(probe_pattern_matches(&pattern, span_of(name), span_of("")));
}

static struct near_names near_to(const char *text)
{
    static const char *const names[] = {
        "System.String.Concat",
        "Shop.Cart.Checkout",
        "Shop.Cart.Checkout",
        "Shop.Cart.Add",
        "Shop.Stock<T>.Reserve<U>",
        "Bank.\n",
        "Bank.A",
        "Bank.Bb",
        "Bank.Cc",
        "Bank.Dd",
        "Bank.Eeee",
        "Bank.Fff",
    };
    struct probe_pattern pattern = parsed(text);
    struct near_names near = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        near_names_offer(&near, &pattern, span_of(names[i]));
    return near;
}

static void the_nearest_name_comes_first(UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"Shop.Cart.Chekcout", "Shop.Cart.Checkout"},
        {"checkout", "Shop.Cart.Checkout"},
        {"*.Chekout", "Shop.Cart.Checkout"},
        {"Warehouse.Shelves.Checkout", "Shop.Cart.Checkout"},
        {"Shop.Cart::Add(string)", "Shop.Cart.Add"},
        {"Shop.Stock.Reserv", "Shop.Stock<T>.Reserve<U>"},
        {"Shop.Stock", "Shop.Stock<T>.Reserve<U>"},
        {"Shop.Stock.Nonesuch", "Shop.Stock<T>.Reserve<U>"},
        {"Sytem.*", "System.String.Concat"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(near_to(cases[i][0]).names[0], cases[i][1]);
}

static void near_names_are_few_and_not_padded(UNUSED void **state)
{
    assert_int_equal(near_to("Shop.Cart.Chekout").count, 1);
    assert_int_equal(near_to("Quux.Zyzzyva").count, 0);
    struct near_names near = near_to("Bank");
    assert_int_equal(near.count, NEAR_NAMES_MAX);
    assert_string_equal(near.names[NEAR_NAMES_MAX - 1], "Bank.Fff");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_match_as_people_type_them),
        cmocka_unit_test(parameters_need_no_spaces_or_namespaces),
        cmocka_unit_test(an_assembly_is_a_glob_or_a_file_name),
        cmocka_unit_test(a_bad_pattern_says_what_is_wrong),
        cmocka_unit_test(many_stars_take_no_exponential_time),
        cmocka_unit_test(the_nearest_name_comes_first),
        cmocka_unit_test(near_names_are_few_and_not_padded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
