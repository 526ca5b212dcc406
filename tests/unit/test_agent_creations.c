#include "agent/jit/creations.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static struct definition here, there;
static const struct span no_pattern;

static uint64_t name(const char *text)
{
    return creation_name_hash(span_of(text));
}

static void expect_take(uint64_t name_hash, uint32_t object_hash, const struct definition *creator,
                        const char *pattern)
{
    struct dynamic_info *info = dynamic_info_new();
    info->object_hash = object_hash;
    creation_take(name_hash, info);
    assert_ptr_equal(info->creator, creator);
    assert_string_equal(buffer_text(&info->pattern), pattern);
    dynamic_info_free(info);
}

static void a_name_joins_a_creation_to_one_compilation(UNUSED void **state)
{
    assert_true(creation_add_by_name(name("Regex1"), &here, span_of("a+")));
    expect_take(name("Regex2"), 0, NULL, "");
    expect_take(name("Regex1"), 0, &here, "a+");
    expect_take(name("Regex1"), 0, NULL, "");
}

static void a_second_method_of_one_name_needs_a_hash_code(UNUSED void **state)
{
    assert_true(creation_add_by_name(name("lambda"), &here, no_pattern));
    assert_false(creation_add_by_name(name("lambda"), &there, no_pattern));
    creation_add(7, name("lambda"), &there, no_pattern);
    expect_take(name("lambda"), 7, &there, "");
    expect_take(name("lambda"), 0, &here, "");
    assert_true(creation_add_by_name(name("lambda"), &there, no_pattern));
    expect_take(name("lambda"), 0, &there, "");
}

static void a_hash_code_that_the_program_asked_for_falls_back_to_the_name(UNUSED void **state)
{
    assert_true(creation_add_by_name(name("keyed"), &here, no_pattern));
    expect_take(name("keyed"), 99, &here, "");
}

static void methods_that_share_a_key_keep_only_what_they_agree_on(UNUSED void **state)
{
    creation_add(1, name("twin"), &here, span_of("a"));
    creation_add(1, name("twin"), &there, span_of("a"));
    creation_add(2, name("twin"), &here, span_of("a"));
    creation_add(2, name("twin"), &here, span_of("b"));
    for (int i = 0; i < 2; i++) {
        expect_take(name("twin"), 1, NULL, "a");
        expect_take(name("twin"), 2, &here, "");
    }
    expect_take(name("twin"), 2, NULL, "");
}

static void only_the_start_of_a_long_name_counts(UNUSED void **state)
{
    char text[80] = "";
    memset(text, 'x', sizeof text - 1);
    uint64_t whole = name(text);
    text[64] = 'y';
    assert_int_equal(name(text), whole);
    text[63] = 'y';
    assert_int_not_equal(name(text), whole);
}

// Nothing makes names suffice again, so this runs after every test that relies on them.
static void the_oldest_are_forgotten_and_then_names_no_longer_suffice(UNUSED void **state)
{
    const uint32_t generation = 48 * 1024;
    assert_true(creation_add_by_name(name("oldest"), &here, no_pattern));
    for (uint32_t i = 1; i < 2 * generation; i++)
        creation_add(i, name("flood"), &there, no_pattern);
    expect_take(name("flood"), 1, &there, "");

    creation_add(2 * generation, name("flood"), &there, no_pattern);
    expect_take(name("oldest"), 0, NULL, "");
    expect_take(name("flood"), generation - 1, NULL, "");
    expect_take(name("flood"), generation, &there, "");
    assert_false(creation_add_by_name(name("fresh"), &here, no_pattern));
}

static void forgetting_drops_every_creation(UNUSED void **state)
{
    creation_add(5, name("left"), &here, span_of("p"));
    creations_forget();
    expect_take(name("left"), 5, NULL, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_joins_a_creation_to_one_compilation),
        cmocka_unit_test(a_second_method_of_one_name_needs_a_hash_code),
        cmocka_unit_test(a_hash_code_that_the_program_asked_for_falls_back_to_the_name),
        cmocka_unit_test(methods_that_share_a_key_keep_only_what_they_agree_on),
        cmocka_unit_test(only_the_start_of_a_long_name_counts),
        cmocka_unit_test(the_oldest_are_forgotten_and_then_names_no_longer_suffice),
        cmocka_unit_test(forgetting_drops_every_creation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
