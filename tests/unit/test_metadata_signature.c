#include "metadata/signature.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define BYTES(text)                               \
    {                                             \
        (const uint8_t *)(text), sizeof(text) - 1 \
    }
#define READER(text) reader_of((struct span)BYTES(text))

// The examples of ECMA-335 II.23.2.
static void reads_compressed_integers(void **state)
{
    (void)state;
    static const uint32_t UNSIGNED[] = {3, 0x7F, 0x80, 0x2E57, 0x3FFF, 0x4000, 0x1FFFFFFF};
    struct reader reader =
        READER("\x03\x7F\x80\x80\xAE\x57\xBF\xFF\xC0\x00\x40\x00\xDF\xFF\xFF\xFF");
    for (size_t i = 0; i < COUNT_OF(UNSIGNED); i++)
        assert_int_equal(signature_read_unsigned(&reader), UNSIGNED[i]);

    static const int32_t SIGNED[] = {3, -3, 64, -64, 8192, -8192, 268435455, -268435456};
    reader = READER("\x06\x7B\x80\x80\x01\xC0\x00\x40\x00\x80\x01\xDF\xFF\xFF\xFE\xC0\x00\x00\x01");
    for (size_t i = 0; i < COUNT_OF(SIGNED); i++)
        assert_int_equal(signature_read_signed(&reader), SIGNED[i]);
    assert_false(reader.failed);

    reader = READER("\xE0\x00\x00\x01");
    assert_int_equal(signature_read_unsigned(&reader), 0);
    assert_true(reader.failed);
}

static void reads_a_method_header(void **state)
{
    (void)state;
    struct method_signature method;
    struct reader reader = READER("\x30\x02\x01\x1F\x05\x01\x08"); // modreq void M<,>(int)
    assert_true(signature_read_method(&reader, &method));
    assert_true(method.has_this && method.returns_void && !method.explicit_this);
    assert_int_equal(method.generic_count, 2);
    assert_int_equal(method.parameter_count, 1);
    assert_int_equal(reader.offset, 3);

    reader = READER("\x09\x00\x0F\x01"); // unmanaged void* M()
    assert_true(signature_read_method(&reader, &method));
    assert_false(method.has_this || method.returns_void);
    assert_int_equal(method.kind, SIGNATURE_UNMANAGED);

    reader = READER("\x06\x1D\x08"); // a field
    assert_false(signature_read_method(&reader, &method));
}

static void skips_whole_types_and_no_part_of_one(void **state)
{
    (void)state;
    static const struct span TYPES[] = {
        BYTES("\x08"),
        BYTES("\x45\x10\x20\x05\x1D\x1E\x00"),
        BYTES("\x15\x12\x80\x85\x02\x0E\x13\x01"),
        BYTES("\x14\x08\x02\x01\x05\x02\x00\x7B"),
        BYTES("\x1B\x05\x02\x01\x08\x41\x0E"),
        BYTES("\x22\x01\1\2\3\4\5\6\7\0\x21\1\2\3\4\5\6\7\0"),
    };
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        for (size_t size = 0; size <= TYPES[i].size; size++) {
            struct reader reader = reader_of((struct span){TYPES[i].data, size});
            assert_int_equal(signature_skip_type(&reader), size == TYPES[i].size);
            assert_int_equal(reader_left(&reader), 0);
        }
    }
}

static void refuses_types_nested_too_deeply(void **state)
{
    (void)state;
    uint8_t type[SIGNATURE_MAX_NESTING + 1];
    memset(type, ELEMENT_PTR, sizeof type);
    type[SIGNATURE_MAX_NESTING] = ELEMENT_I4;
    struct reader too_deep = reader_of((struct span){type, sizeof type});
    struct reader deepest = reader_of((struct span){type + 1, sizeof type - 1});
    assert_false(signature_skip_type(&too_deep));
    assert_true(signature_skip_type(&deepest));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_compressed_integers),
        cmocka_unit_test(reads_a_method_header),
        cmocka_unit_test(skips_whole_types_and_no_part_of_one),
        cmocka_unit_test(refuses_types_nested_too_deeply),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
