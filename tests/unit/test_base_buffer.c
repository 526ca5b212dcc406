#include "base/buffer.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static void zeroed_buffer_is_empty_text(void **state)
{
    (void)state;
    struct buffer buffer = {0};
    buffer_append(&buffer, NULL, 0);
    assert_string_equal(buffer_text(&buffer), "");
    assert_int_equal(buffer.size, 0);
    assert_false(buffer.failed);
    buffer_free(&buffer);
}

static void contents_survive_growth(void **state)
{
    (void)state;
    struct buffer buffer = {0};
    for (size_t i = 0; i < 10000; i++)
        buffer_append_u8(&buffer, (uint8_t)(i % 251));
    assert_non_null(buffer_extend(&buffer, 1000000));
    assert_int_equal(buffer.size, 1010000);
    assert_true(buffer.capacity >= buffer.size);
    for (size_t i = 0; i < 10000; i++)
        assert_int_equal(buffer.data[i], i % 251);
    buffer_free(&buffer);
}

static void borrowed_storage_is_used_until_outgrown(void **state)
{
    (void)state;
    char storage[4];
    struct buffer buffer = buffer_in(storage, sizeof storage);
    buffer_append_text(&buffer, "abcd");
    assert_ptr_equal(buffer.data, storage);
    assert_string_equal(buffer_text(&buffer), "abcd");
    assert_ptr_not_equal(buffer.data, storage);
    buffer_free(&buffer);

    buffer = buffer_in(storage, sizeof storage);
    buffer_free(&buffer);
    assert_null(buffer.data);
}

static void integers_are_little_endian(void **state)
{
    (void)state;
    struct buffer buffer = {0};
    buffer_append_u8(&buffer, 0x01);
    buffer_append_u16(&buffer, 0x0302);
    buffer_append_u32(&buffer, 0x07060504);
    buffer_append_u64(&buffer, 0x0F0E0D0C0B0A0908);
    assert_string_equal(buffer_text(&buffer), "\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17");
    buffer_free(&buffer);
}

static void varints_are_leb128(void **state)
{
    (void)state;
    static const struct {
        uint64_t value;
        const char *bytes;
        size_t size;
    } cases[] = {
        {0, "\x00", 1},
        {127, "\x7F", 1},
        {128, "\x80\x01", 2},
        {624485, "\xE5\x8E\x26", 3},
        {UINT64_MAX, "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01", 10},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer buffer = {0};
        buffer_append_varint(&buffer, cases[i].value);
        assert_int_equal(buffer.size, cases[i].size);
        assert_memory_equal(buffer.data, cases[i].bytes, cases[i].size);
        buffer_free(&buffer);
    }
}

static void terminators_are_not_part_of_the_contents(void **state)
{
    (void)state;
    struct buffer buffer = {0};
    buffer_printf(&buffer, "%s-%d", "a", 12);
    assert_string_equal(buffer_text(&buffer), "a-12");
    buffer_append_counted(&buffer, span_of("xy"));
    assert_true(span_is(buffer_span(&buffer), "a-12\2xy"));
    buffer_printf(&buffer, "%500s", "end");
    assert_int_equal(buffer.size, 507);
    assert_string_equal(buffer_text(&buffer) + 504, "end");
    buffer_free(&buffer);
}

static void truncation_never_lengthens(void **state)
{
    (void)state;
    struct buffer buffer = {0};
    buffer_append_text(&buffer, "abcdef");
    buffer_truncate(&buffer, 2);
    buffer_truncate(&buffer, 5);
    assert_string_equal(buffer_text(&buffer), "ab");
    buffer_free(&buffer);
}

static void failure_lasts_until_cleared(void **state)
{
    (void)state;
    struct buffer buffer = {0};
    buffer_append_text(&buffer, "kept");
    assert_null(buffer_extend(&buffer, SIZE_MAX - 1));
    buffer_append_text(&buffer, "dropped");
    buffer_printf(&buffer, "%d", 1);
    assert_true(buffer.failed);
    assert_true(span_is(buffer_span(&buffer), "kept"));
    assert_string_equal(buffer_text(&buffer), "");

    buffer_clear(&buffer);
    buffer_append_text(&buffer, "again");
    assert_string_equal(buffer_text(&buffer), "again");
    buffer_free(&buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zeroed_buffer_is_empty_text),
        cmocka_unit_test(contents_survive_growth),
        cmocka_unit_test(borrowed_storage_is_used_until_outgrown),
        cmocka_unit_test(integers_are_little_endian),
        cmocka_unit_test(varints_are_leb128),
        cmocka_unit_test(terminators_are_not_part_of_the_contents),
        cmocka_unit_test(truncation_never_lengthens),
        cmocka_unit_test(failure_lasts_until_cleared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
