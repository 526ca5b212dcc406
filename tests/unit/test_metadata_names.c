// Names that the C# compiler does not write: from run-time signatures, other languages and damage.
#include "metadata/names.h"
#include "metadata/signature.h"
#include "metadata/token.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define BYTES(text)                               \
    {                                             \
        (const uint8_t *)(text), sizeof(text) - 1 \
    }
#define SPAN(text) ((struct span)BYTES(text))
#define TYPE_DEF(row) (0x02000000 + (row))
#define HANDLE(row) "\x21" row "\0\0\0\0\0\0\0"

// Row 1 comes first. In a signature, TypeDef n is the byte 4n, and TypeSpec n is 4n + 2.
static const struct {
    const char *name;
    uint32_t enclosing;
    uint32_t parameters;
} TYPES[] = {
    {"Map`2", 0, 2},
    {"Entry", TYPE_DEF(1), 2},
    {"closure@12", 0, 1},
    {"Inner", TYPE_DEF(3), 2},
    {"System.Nullable`1", 0, 1},
    {"System.Int32", 0, 0},
    {"Loop", TYPE_DEF(7), 0},
    {"Tick`", 0, 0},
};

static const struct span SPECIFICATIONS[] = {
    BYTES("\x12\x06"),                             // itself
    BYTES("\x15\x12\x04\x02\x12\x0A\x12\x0A"),     // Map<itself, itself>
    BYTES("\x15\x12\x04\x02\x13\x01\x1D\x1E\x00"), // Map<!1, !!0[]>
};

static bool is_type(uint32_t token)
{
    return token > TYPE_DEF(0) && token <= TYPE_DEF(COUNT_OF(TYPES));
}

static bool read_type(const struct metadata_scope *scope, uint32_t token, struct buffer *name,
                      uint32_t *enclosing)
{
    (void)scope;
    if (!is_type(token))
        return false;
    buffer_append_text(name, TYPES[token_row(token) - 1].name);
    *enclosing = TYPES[token_row(token) - 1].enclosing;
    return true;
}

static bool read_blob(const struct metadata_scope *scope, uint32_t token, struct span *blob,
                      uint32_t *method)
{
    (void)scope;
    *method = 0;
    if (token_row(token) - 1 >= COUNT_OF(SPECIFICATIONS))
        return false;
    *blob = SPECIFICATIONS[token_row(token) - 1];
    return true;
}

static bool read_parameter(const struct metadata_scope *scope, uint32_t owner, uint32_t index,
                           struct buffer *name)
{
    (void)scope;
    if (!is_type(owner) || index >= TYPES[token_row(owner) - 1].parameters)
        return false;
    buffer_printf(name, "T%u", index);
    return true;
}

static const struct metadata_scope_calls CALLS = {
    .type = read_type, .blob = read_blob, .generic_parameter = read_parameter};
static const struct metadata_scope SCOPE = {&CALLS};
static const struct naming PLAIN = {.scope = &SCOPE};

static bool name_handle(void *context, uint64_t handle, struct buffer *out)
{
    (void)context;
    return name_type(&PLAIN, TYPE_DEF((uint32_t)handle), out);
}

static bool find_definition(void *context, uint64_t handle, const struct metadata_scope **scope,
                            uint32_t *token)
{
    (void)context;
    *scope = &SCOPE;
    *token = TYPE_DEF((uint32_t)handle);
    return true;
}

static void expect_signature(const struct naming *naming, struct span blob, bool complete,
                             const char *expected)
{
    struct buffer out = {0};
    bool result = name_signature(naming, blob, &out);
    assert_string_equal(buffer_text(&out), expected);
    assert_int_equal(result, complete);
    buffer_free(&out);
}

static void expect_type(const struct naming *naming, uint32_t token, const char *expected)
{
    struct buffer out = {0};
    assert_true(name_type(naming, token, &out));
    assert_string_equal(buffer_text(&out), expected);
    buffer_free(&out);
}

static void spreads_the_given_arguments(void **state)
{
    (void)state;
    const struct span names[] = {span_of("int[,]"), span_of("string")};
    struct naming two = {.scope = &SCOPE, .of_type = {names, 2}, .of_method = {names, 1}};
    struct naming one = {.scope = &SCOPE, .of_type = {names + 1, 1}};
    expect_type(&two, TYPE_DEF(2), "Map<int[,], string>.Entry");
    expect_type(&two, TYPE_DEF(4), "closure@12<int[,]>.Inner<string>");
    expect_type(&two, token_of(TABLE_TYPE_SPEC, 3), "Map<string, int[][,]>");
    expect_type(&one, TYPE_DEF(5), "string?");
    expect_type(&PLAIN, TYPE_DEF(4), "closure@12<T0>.Inner<T1>");
    expect_type(&PLAIN, TYPE_DEF(5), "System.Nullable<T0>");
    expect_type(&PLAIN, TYPE_DEF(6), "int");
    expect_type(&PLAIN, TYPE_DEF(8), "Tick`");
    expect_signature(&one, SPAN("\0\2\1\x13\1\x08"), false, "(?, int): void");
}

static void names_handles_of_the_runtime(void **state)
{
    (void)state;
    struct naming none = {0};
    struct naming named = {.name_handle = name_handle};
    struct naming found = {.name_handle = name_handle, .find_definition = find_definition};
    expect_signature(&none, SPAN("\0\2\1" HANDLE("\6") "\x0E"), false, "(?, string): void");
    expect_signature(&named, SPAN("\0\0\x22\1\7\0\0\0\0\0\0\0" HANDLE("\6")), true, "(): int");
    expect_signature(&named, SPAN("\0\0\x15" HANDLE("\1") "\2\x0E" HANDLE("\6")), true,
                     "(): Map<string, int>");
    expect_signature(&found, SPAN("\0\1\x15" HANDLE("\5") "\1\x08\x15" HANDLE("\2") "\2\x0E\x02"),
                     true, "(Map<string, bool>.Entry): int?");
}

static void marks_what_it_cannot_read(void **state)
{
    (void)state;
    expect_signature(&PLAIN, (struct span){0}, false, "(?): ?");
    expect_signature(&PLAIN, SPAN("\0\3\2\x08"), false, "(int, ?): bool");
    expect_signature(&PLAIN, SPAN("\0\xDF\xFF\xFF\xFF\1\x17"), false, "(?): void");
    expect_signature(&PLAIN, SPAN("\0\2\1\x12\x7C\x08"), false, "(?, int): void");
    expect_signature(&PLAIN, SPAN("\0\0\x15\x12\x04\x00"), false, "(): Map<?>");
    expect_signature(&PLAIN, SPAN("\0\0\x14\x08\x21\0\0"), false, "(): int[?]");
    expect_signature(&PLAIN, SPAN("\0\0\x14\x08\x01\0\0"), true, "(): int[*]");
}

static void stops_in_cycles(void **state)
{
    (void)state;
    expect_signature(&PLAIN, SPAN("\0\0\x12\x06"), false, "(): ?");

    struct buffer out = {0};
    assert_false(name_type(&PLAIN, TYPE_DEF(7), &out));
    assert_true(span_starts_with(buffer_span(&out), "?.Loop.Loop"));
    assert_int_equal(out.size, 1 + strlen(".Loop") * (NAME_MAX_NESTING + 1));

    buffer_clear(&out);
    assert_false(name_type(&PLAIN, token_of(TABLE_TYPE_SPEC, 2), &out));
    assert_int_equal(out.size, NAME_MAX_BYTES);
    assert_string_equal(buffer_text(&out) + NAME_MAX_BYTES - 3, "...");
    buffer_free(&out);
}

static void cuts_a_long_name_between_letters(void **state)
{
    (void)state;
    struct buffer letters = {0};
    struct buffer out = {0};
    while (letters.size < NAME_MAX_BYTES - strlen("(): "))
        buffer_append_text(&letters, "é");
    struct span name = buffer_span(&letters);
    struct naming naming = {.of_type = {&name, 1}};

    buffer_append_text(&out, "before");
    assert_true(name_signature(&naming, SPAN("\0\0\x13\0"), &out));
    assert_int_equal(out.size, strlen("before") + NAME_MAX_BYTES);

    buffer_clear(&out);
    assert_false(name_signature(&naming, SPAN("\0\0\x0F\x13\0"), &out));
    assert_string_equal(buffer_text(&out) + NAME_MAX_BYTES - 6, "é...");
    buffer_free(&out);
    buffer_free(&letters);
}

// Random signatures, made mostly of bytes that mean something, into a sound and a failed buffer.
static void survives_any_signature(void **state)
{
    (void)state;
    static const uint8_t ALPHABET[] = {0,    1,    1,    2,    2,    4,    8,    0x0E, 0x0F,
                                       0x10, 0x12, 0x12, 0x13, 0x14, 0x15, 0x15, 0x1B, 0x1C,
                                       0x1D, 0x1E, 0x20, 0x21, 0x41, 0x80, 0xFF};
    struct naming naming = {.scope = &SCOPE, .name_handle = name_handle};
    struct buffer out = {0};
    uint64_t seed = 1;
    unsigned complete = 0;
    for (int round = 0; round < 100000; round++) {
        uint8_t blob[24] = {0, (uint8_t)(round % 4)};
        for (size_t i = 2; i < sizeof blob; i++) {
            seed = seed * 6364136223846793005U + 1442695040888963407U;
            blob[i] = ALPHABET[(seed >> 33) % sizeof ALPHABET];
        }
        buffer_clear(&out);
        complete += name_signature(&naming, (struct span){blob, sizeof blob}, &out);
        assert_in_range(out.size, strlen("(): ?"), NAME_MAX_BYTES);
        struct buffer failed = {.failed = true};
        assert_false(name_signature(&naming, (struct span){blob, sizeof blob}, &failed));
    }
    assert_in_range(complete, 1000, 99000);
    buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spreads_the_given_arguments),
        cmocka_unit_test(names_handles_of_the_runtime),
        cmocka_unit_test(marks_what_it_cannot_read),
        cmocka_unit_test(stops_in_cycles),
        cmocka_unit_test(cuts_a_long_name_between_letters),
        cmocka_unit_test(survives_any_signature),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
