#include "analysis/source/source_name.h"
#include "support/synthetic.h"

#include <stdlib.h>

static void names_read_as_in_the_source(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"Shop.Buy", "Shop.Buy"},
        {"Shop..ctor", "Shop..ctor"},
        {"Shop.<Buy>d__3.MoveNext", "Shop.Buy"},
        {"Shop.<Buy>d__3.<>m__Finally1", "Shop.Buy"},
        {"Shop.<Buy>d__3.System.IDisposable.Dispose", "Shop.Buy"},
        {"Shop.<System-IAsyncDisposable-DisposeAsync>d__1.MoveNext",
         "Shop.System.IAsyncDisposable.DisposeAsync"},
        {"Shop.<Buy>b__2_0", "Shop.Buy (lambda)"},
        {"Shop.<>c.<Buy>b__0_0", "Shop.Buy (lambda)"},
        {"Shop.<>c.<.cctor>b__0_0", "Shop..cctor (lambda)"},
        {"Shop.<>c__DisplayClass1_0<System.__Canon>.<Buy>b__0", "Shop.Buy (lambda)"},
        {"Shop.<>c.<<Buy>b__0_0>d.MoveNext", "Shop.Buy (lambda)"},
        {"Shop.<>c..cctor", "Shop.<>c..cctor"},
        {"Shop.<Buy>g__Check|0_1<int>", "Shop.Buy.Check"},
        {"Shop.<<Buy>g__Check|0_1>d<int>.MoveNext", "Shop.Buy.Check"},
        {"A.Cart<A.Item<int>, long>.<Fill>d__0<System.__Canon>.MoveNext", "A.Cart.Fill"},
        {"Cart<<>f__AnonymousType0<int>>.Add<int[]>", "Cart.Add"},
        {"Program.<Main>$", "Program.Main"},
        {"Program.<Main>", "Program.Main"},
        {"Program.<<Main>$>d__0.MoveNext", "Program.Main"},
        {"Program.<>c.<<<Main>$>b__0_0>d.MoveNext", "Program.Main (lambda)"},
        {"A.<Shop>F03AB__Till.Open", "A.Till.Open"},
        {"<Module>..cctor", "<Module>..cctor"},
        {"<>f__AnonymousType0<int>.Equals", "<>f__AnonymousType0.Equals"},
        {"Shop.<broken", "Shop.<broken"},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer out = {0};
        source_name_append(&out, span_of(cases[i][0]));
        assert_string_equal(buffer_text(&out), cases[i][1]);
        buffer_free(&out);
    }
}

static void any_name_is_read_within_its_bounds(void **state)
{
    (void)state;
    static const char *const pieces[] = {"<", "<", ">", ">", ".", "d", "b__", "g__",
                                         "|", "$", "F", "_", "c", "A", ">d"};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        struct buffer name = {0};
        struct buffer out = {0};
        for (uint64_t left = 1 + synthetic_random(&seed) % 24; left; left--)
            buffer_append_text(&name, pieces[synthetic_random(&seed) % COUNT_OF(pieces)]);
        uint8_t *exact = malloc(name.size);
        assert_non_null(exact);
        source_name_append(&out, (struct span){memcpy(exact, name.data, name.size), name.size});
        assert_true(out.size <= 2 * name.size);
        free(exact);
        buffer_free(&name);
        buffer_free(&out);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_read_as_in_the_source),
        cmocka_unit_test(any_name_is_read_within_its_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
