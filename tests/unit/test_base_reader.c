#include "base/reader.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define READER_OF(literal) reader_of((struct span){(const uint8_t *)(literal), sizeof(literal) - 1})

static void integers_are_little_endian_and_unaligned(void **state)
{
    (void)state;
    struct reader reader = READER_OF("\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17");
    assert_int_equal(reader_u8(&reader), 0x01);
    assert_int_equal(reader_u16(&reader), 0x0302);
    assert_int_equal(reader_u32(&reader), 0x07060504);
    assert_int_equal(reader_u64(&reader), 0x0F0E0D0C0B0A0908);
    assert_int_equal(reader_left(&reader), 0);
    assert_false(reader.failed);
}

static void reading_past_the_end_yields_zeros_from_then_on(void **state)
{
    (void)state;
    struct reader reader = READER_OF("\1\2\3");
    assert_int_equal(reader_u32(&reader), 0);
    assert_true(reader.failed);
    reader_seek(&reader, 0);
    assert_int_equal(reader_u8(&reader), 0);
    assert_int_equal(reader_left(&reader), 0);
}

static void seeking_stops_at_the_end(void **state)
{
    (void)state;
    struct reader reader = READER_OF("abc");
    reader_seek(&reader, 3);
    reader_seek(&reader, 1);
    assert_true(span_is(reader_take(&reader, 2), "bc"));
    assert_false(reader.failed);
    reader_seek(&reader, 4);
    assert_true(reader.failed);
}

static void nothing_can_be_taken_from_nothing(void **state)
{
    (void)state;
    struct reader reader = reader_of((struct span){0});
    assert_int_equal(reader_take(&reader, 0).size, 0);
    assert_false(reader.failed);
    assert_int_equal(reader_u8(&reader), 0);
    assert_true(reader.failed);
}

static void varints_are_leb128(void **state)
{
    (void)state;
    struct reader reader = READER_OF("\x00\x7F\x80\x01\xE5\x8E\x26"
                                     "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01");
    static const uint64_t values[] = {0, 127, 128, 624485, UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        assert_int_equal(reader_varint(&reader), values[i]);
    assert_false(reader.failed);
}

static void varints_of_every_length_read_alike_with_any_room_after_them(void **state)
{
    (void)state;
    for (unsigned shift = 0; shift < 64; shift++) {
        uint64_t value = UINT64_C(0xD6E8FEB86659FD93) >> shift;
        uint8_t bytes[2 * LONGEST_VARINT];
        memset(bytes, 0xFF, sizeof bytes);
        size_t length = 0;
        for (uint64_t rest = value; rest; rest >>= 7)
            bytes[length++] = (uint8_t)((rest & 0x7F) | (rest >> 7 ? 0x80 : 0));
        for (size_t size = 0; size <= sizeof bytes; size++) {
            struct reader reader = reader_of((struct span){bytes, size});
            assert_int_equal(reader_varint(&reader), size < length ? 0 : value);
            assert_int_equal(reader.offset, size < length ? 0 : length);
            assert_int_equal(reader.failed, size < length);
        }
    }
}

static void cut_off_and_endless_varints_fail(void **state)
{
    (void)state;
    struct reader cut_off = READER_OF("\xE5\x8E");
    (void)reader_varint(&cut_off);
    assert_true(cut_off.failed);

    struct reader endless = READER_OF("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01");
    assert_int_equal(reader_varint(&endless), 0);
    assert_true(endless.failed);
}

static void a_count_cannot_reach_past_the_end(void **state)
{
    (void)state;
    struct reader reader = READER_OF("\2hi\3no");
    assert_true(span_is(reader_counted(&reader), "hi"));
    assert_int_equal(reader_counted(&reader).size, 0);
    assert_true(reader.failed);

    struct reader wrapping = READER_OF("\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01xyz");
    assert_null(reader_counted(&wrapping).data);
    assert_true(wrapping.failed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_little_endian_and_unaligned),
        cmocka_unit_test(reading_past_the_end_yields_zeros_from_then_on),
        cmocka_unit_test(seeking_stops_at_the_end),
        cmocka_unit_test(nothing_can_be_taken_from_nothing),
        cmocka_unit_test(varints_are_leb128),
        cmocka_unit_test(varints_of_every_length_read_alike_with_any_room_after_them),
        cmocka_unit_test(cut_off_and_endless_varints_fail),
        cmocka_unit_test(a_count_cannot_reach_past_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
