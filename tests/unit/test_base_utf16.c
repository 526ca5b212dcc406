#include "base/utf16.h"

#include <iconv.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define REPLACED "\xEF\xBF\xBD"

// Runs the bytes through glibc's converter.
static struct buffer convert(const char *from, const char *to, struct buffer source)
{
    struct buffer result = {0};
    size_t room = source.size * 2;
    char *out = buffer_extend(&result, room);
    char *in = (char *)source.data;
    iconv_t converter = iconv_open(to, from);
    assert_ptr_not_equal(converter, (iconv_t)-1);
    assert_int_equal(iconv(converter, &in, &source.size, &out, &room), 0);
    iconv_close(converter);
    buffer_truncate(&result, result.size - room);
    return result;
}

static void every_code_point_converts_as_iconv_does(void **state)
{
    (void)state;
    struct buffer points = {0};
    for (uint32_t point = 0; point <= 0x10FFFF; point++)
        if (point < 0xD800 || point > 0xDFFF)
            buffer_append_u32(&points, point);
    struct buffer units = convert("UTF-32LE", "UTF-16LE", points);
    struct buffer expected = convert("UTF-32LE", "UTF-8", points);

    struct buffer actual = {0};
    utf16_to_utf8(&actual, units.data, units.size / 2);
    assert_true(span_equals(buffer_span(&actual), buffer_span(&expected)));

    buffer_free(&actual);
    buffer_free(&expected);
    buffer_free(&units);
    buffer_free(&points);
}

static void half_a_pair_is_replaced_and_its_neighbours_kept(void **state)
{
    (void)state;
    static const struct {
        uint16_t units[3];
        size_t count;
        const char *text;
    } cases[] = {
        {{0xD83D, 'x'}, 2, REPLACED "x"},
        {{0xDE00, 'x'}, 2, REPLACED "x"},
        {{0xDE00, 0xDE00}, 2, REPLACED REPLACED},
        {{0xDE00, 0xD83D}, 2, REPLACED REPLACED},
        {{0xD83D, 0xD83D, 0xDE00}, 3, REPLACED "\xF0\x9F\x98\x80"},
        {{'x', 0xD83D, 0xDE00}, 2, "x" REPLACED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer out = {0};
        utf16_to_utf8(&out, cases[i].units, cases[i].count);
        assert_string_equal(buffer_text(&out), cases[i].text);
        buffer_free(&out);
    }
}

static void appends_from_unaligned_or_empty_input(void **state)
{
    (void)state;
    _Alignas(2) static const uint8_t bytes[] = {0xFF, 'b', 0x00, 0xE9, 0x00};
    struct buffer out = {0};
    buffer_append_text(&out, "a");
    utf16_to_utf8(&out, NULL, 0);
    utf16_to_utf8(&out, bytes + 1, 2);
    assert_string_equal(buffer_text(&out), "ab\xC3\xA9");
    buffer_free(&out);
}

static void length_stops_at_the_terminator_or_the_limit(void **state)
{
    (void)state;
    static const uint16_t terminated[] = {'a', 0x0100, 0, 'b'};
    static const uint16_t unterminated[] = {'a', 'b', 'c'};
    assert_int_equal(utf16_length(terminated, COUNT_OF(terminated)), 2);
    assert_int_equal(utf16_length(unterminated, COUNT_OF(unterminated)), 3);
    assert_int_equal(utf16_length(unterminated, 0), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_code_point_converts_as_iconv_does),
        cmocka_unit_test(half_a_pair_is_replaced_and_its_neighbours_kept),
        cmocka_unit_test(appends_from_unaligned_or_empty_input),
        cmocka_unit_test(length_stops_at_the_terminator_or_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
