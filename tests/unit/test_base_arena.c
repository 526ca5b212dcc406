#include "base/arena.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static size_t size_of_piece(size_t index)
{
    return index % 50 == 49 ? 40000 : index * 37 % 701;
}

static void pieces_are_zeroed_aligned_and_apart(void **state)
{
    (void)state;
    struct arena arena = {0};
    uint8_t *pieces[200];
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        pieces[i] = arena_allocate(&arena, size_of_piece(i));
        assert_non_null(pieces[i]);
        assert_int_equal((uintptr_t)pieces[i] % 8, 0);
        for (size_t j = 0; j < size_of_piece(i); j++) {
            assert_int_equal(pieces[i][j], 0);
            pieces[i][j] = (uint8_t)(i + 1);
        }
    }
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        for (size_t j = 0; j < size_of_piece(i); j++)
            assert_int_equal(pieces[i][j], i + 1);
    arena_free(&arena);
}

static void copies_are_terminated_and_independent(void **state)
{
    (void)state;
    struct arena arena = {0};
    char text[] = "12345678 and more";
    struct span copy = arena_copy(&arena, (struct span){(const uint8_t *)text, 8});
    arena_copy(&arena, span_of("neighbour"));
    text[0] = 'x';
    assert_int_equal(copy.size, 8);
    assert_string_equal((const char *)copy.data, "12345678");
    assert_string_equal((const char *)arena_copy(&arena, (struct span){0}).data, "");
    arena_free(&arena);
}

static void stays_usable_after_a_refusal_and_after_freeing(void **state)
{
    (void)state;
    struct arena arena = {0};
    assert_null(arena_allocate(&arena, SIZE_MAX));
    assert_non_null(arena_allocate(&arena, 1));
    arena_free(&arena);
    assert_null(arena.newest);
    assert_non_null(arena_allocate(&arena, 1));
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_are_zeroed_aligned_and_apart),
        cmocka_unit_test(copies_are_terminated_and_independent),
        cmocka_unit_test(stays_usable_after_a_refusal_and_after_freeing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
