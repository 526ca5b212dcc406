// A small hand-made image: in both layouts, with the tables that editing leaves, and damaged.
#include "metadata/image.h"
#include "metadata/names.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

enum {
    HEADERS_SIZE = 0x200,
    SECTION_RVA = 0x20000, // leaves a gap after the headers, whatever the page size
    CLI_HEADER_SIZE = 72,
    NATIVE_HEADER_SIZE = 16,
};

struct recipe {
    bool pe32_plus;
    bool ready_to_run;
    bool edited; // "#-": the methods are out of order, and nothing is marked as sorted
};

static const char STRINGS[] = "\0<Module>\0Shop\0Cart`1\0Line\0Add\0Init\0T\0U\0total";
enum {
    MODULE = 1,
    SHOP = 10,
    CART = 15,
    LINE = 22,
    ADD = 27,
    INIT = 31,
    T = 36,
    U = 38,
    TOTAL = 40,
};

static const char BLOBS[] = "\0"
                            "\3\0\0\1"                   // void ()
                            "\x08\x30\1\2\2\x13\0\x1E\0" // bool <1>(!0, !!0)
                            "\2\6\x08"                   // an int field
                            "\5\x15\x12\x0C\1\x0E"       // Cart<string>.Line
                            "\4\x0A\1\x1D\x08";          // <int[]>
enum {
    INIT_SIGNATURE = 1,
    ADD_SIGNATURE = 5,
    FIELD_SIGNATURE = 14,
    INSTANCE = 17,
    ARGUMENTS = 23,
};

static const char USER_STRINGS[] = "\0\5h\0\xE9\0\1";
static const char MVID[] = "0123456789abcdef";

static const char NAMES[] = "<Module>.Init(): void\n"
                            "Shop.Cart<T>.Line.Add<U>(T, U): bool\n"
                            "Shop.Cart<string>.Line.Add<!!0>(string, !!0): bool\n"
                            "<Module>.Init(): void\n"
                            "Shop.Cart<string>.Line.Add<int[]>(string, int[]): bool\n"
                            "Shop.Cart<T>.total\nhé";

#define ROWS(id, count, ...)                                                          \
    {                                                                                 \
        id, count, (const uint16_t[]){__VA_ARGS__}, sizeof((uint16_t[]){__VA_ARGS__}) \
    }
#define INIT_ROW 0, 0, 0, 0, INIT, INIT_SIGNATURE, 1
#define ADD_ROW 0, 0, 0, 0, ADD, ADD_SIGNATURE, 1

struct rows {
    enum table_id id;
    uint32_t count;
    const uint16_t *cells; // one of four bytes is given as two
    size_t size;
};

static void write_tables(struct buffer *out, bool edited)
{
    uint16_t add = edited ? 1 : 2;
    uint16_t add_as_owner = (uint16_t)(add << 1 | 1);
    const struct rows tables[] = {
        ROWS(TABLE_MODULE, 1, 0, SHOP, 1, 0, 0),
        ROWS(TABLE_TYPE_DEF, 3, 0, 0, MODULE, 0, 0, 1, 1, 1, 0, CART, SHOP, 0, 1, 2, 2, 0, LINE, 0,
             0, 2, 2),
        ROWS(TABLE_FIELD, 1, 0, TOTAL, FIELD_SIGNATURE),
        edited ? (struct rows)ROWS(TABLE_METHOD_PTR, 2, 2, 1)
               : (struct rows){.id = TABLE_METHOD_PTR},
        edited ? (struct rows)ROWS(TABLE_METHOD_DEF, 2, ADD_ROW, INIT_ROW)
               : (struct rows)ROWS(TABLE_METHOD_DEF, 2, INIT_ROW, ADD_ROW),
        ROWS(TABLE_MEMBER_REF, 2, 1 << 3 | 4, ADD, ADD_SIGNATURE, 1 << 3 | 2, INIT, INIT_SIGNATURE),
        ROWS(TABLE_MODULE_REF, 1, SHOP),
        ROWS(TABLE_TYPE_SPEC, 1, INSTANCE),
        ROWS(TABLE_ASSEMBLY, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, SHOP, 0),
        ROWS(TABLE_NESTED_CLASS, 1, 3, 2),
        ROWS(TABLE_GENERIC_PARAM, 3, 0, 0, 2 << 1, T, 0, 0, add_as_owner, U, 0, 0, 3 << 1, T),
        ROWS(TABLE_METHOD_SPEC, 1, 1 << 1 | 1, ARGUMENTS),
    };
    uint64_t present = 0;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        present |= UINT64_C(1) << tables[i].id;
    buffer_append(out, edited ? "\0\0\0\0\2\0\x40\1" : "\0\0\0\0\2\0\0\1", 8);
    buffer_append_u64(out, present);
    buffer_append_u64(
        out, edited ? 0 : UINT64_C(1) << TABLE_NESTED_CLASS | UINT64_C(1) << TABLE_GENERIC_PARAM);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        buffer_append_u32(out, tables[i].count);
    if (edited)
        buffer_append_u32(out, 0); // announced by the flag 0x40
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        buffer_append(out, tables[i].cells, tables[i].size);
}

static void pad_to(struct buffer *out, size_t size)
{
    while (out->size < size)
        buffer_append_u8(out, 0);
}

static void put(struct buffer *out, size_t offset, size_t value)
{
    memcpy(out->data + offset, &(uint32_t){(uint32_t)value}, 4);
}

static void write_root(struct buffer *out, bool edited)
{
    struct buffer tables = {0};
    write_tables(&tables, edited);
    const struct {
        const char *name;
        const void *data;
        size_t size;
    } streams[] = {
        {"#Strings", STRINGS, sizeof STRINGS},
        {"#US", USER_STRINGS, sizeof USER_STRINGS},
        {"#GUID", MVID, 16},
        {"#Blob", BLOBS, sizeof BLOBS},
        {edited ? "#-" : "#~", tables.data, tables.size},
    };
    size_t root = out->size;
    size_t headers[COUNT_OF(streams)];
    buffer_append(out, "BSJB\1\0\1\0\0\0\0\0\4\0\0\0v4\0\0\0\0\5\0", 24);
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        headers[i] = out->size;
        buffer_append_u32(out, 0);
        buffer_append_u32(out, (uint32_t)streams[i].size);
        buffer_append_text(out, streams[i].name);
        pad_to(out, (out->size + 4) / 4 * 4);
    }
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        put(out, headers[i], out->size - root);
        buffer_append(out, streams[i].data, streams[i].size);
    }
    buffer_free(&tables);
}

static struct buffer build_image(struct recipe recipe)
{
    struct buffer out = {0};
    size_t root = HEADERS_SIZE + CLI_HEADER_SIZE + NATIVE_HEADER_SIZE;
    pad_to(&out, root);
    write_root(&out, recipe.edited);
    assert_false(out.failed);

    size_t optional_header = 0x58;
    size_t directories = optional_header + (recipe.pe32_plus ? 112 : 96);
    size_t section = directories + 16 * 8;
    put(&out, 0, 0x5A4D);
    put(&out, 0x3C, 0x40);
    put(&out, 0x40, 0x4550);
    put(&out, 0x46, 1); // sections
    put(&out, 0x54, section - optional_header);
    put(&out, optional_header, recipe.pe32_plus ? 0x20B : 0x10B);
    put(&out, directories - 4, 16);
    put(&out, directories + 14 * 8, SECTION_RVA);
    put(&out, directories + 14 * 8 + 4, CLI_HEADER_SIZE);
    put(&out, section + 8, out.size - HEADERS_SIZE);
    put(&out, section + 12, SECTION_RVA);
    put(&out, section + 16, out.size - HEADERS_SIZE + 64); // padded, in a file
    put(&out, section + 20, HEADERS_SIZE);

    put(&out, HEADERS_SIZE + 8, SECTION_RVA + root - HEADERS_SIZE);
    put(&out, HEADERS_SIZE + 12, out.size - root);
    put(&out, HEADERS_SIZE + 20, token_of(TABLE_METHOD_DEF, recipe.edited ? 2 : 1));
    if (recipe.ready_to_run) {
        put(&out, HEADERS_SIZE + 64, SECTION_RVA + CLI_HEADER_SIZE);
        put(&out, HEADERS_SIZE + 68, NATIVE_HEADER_SIZE);
        put(&out, HEADERS_SIZE + CLI_HEADER_SIZE, 0x525452);
    }
    return out;
}

// Returns whether everything could be named.
static bool name_everything(const struct image *image, struct buffer *out)
{
    struct naming naming = {.scope = &image->scope};
    uint32_t init = image_entry_point(image);
    const uint32_t methods[] = {init, init ^ 3, 0x0A000001, 0x0A000002, 0x2B000001};
    bool complete = true;
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        complete &= name_method(&naming, methods[i], out, out);
        buffer_append_u8(out, '\n');
    }
    complete &= name_field(&naming, 0x04000001, out);
    buffer_append_u8(out, '\n');
    return image->scope.calls->literal(&image->scope, 0x70000001, out) && complete;
}

static void expect_contents(const void *base, size_t size, enum image_layout layout,
                            struct recipe recipe)
{
    struct image image;
    struct buffer names = {0};
    assert_true(image_open(&image, base, size, layout));
    assert_true(span_is(image_assembly_name(&image), "Shop"));
    assert_true(span_is(image_mvid(&image), MVID));
    assert_int_equal(image.has_ready_to_run_code, recipe.ready_to_run);
    assert_int_equal(image_at(&image, SECTION_RVA - 1).size, 0);
    bool complete = name_everything(&image, &names);
    assert_string_equal(buffer_text(&names), NAMES);
    assert_true(complete);
    buffer_free(&names);
}

static void reads_every_kind_of_image_in_both_layouts(void **state)
{
    (void)state;
    for (unsigned kind = 0; kind < 8; kind++) {
        struct recipe recipe = {kind & 1, kind & 2, kind & 4};
        struct buffer file = build_image(recipe);
        expect_contents(file.data, file.size, IMAGE_FLAT, recipe);
        expect_contents(file.data, IMAGE_SIZE_FROM_HEADERS, IMAGE_FLAT, recipe);

        size_t page = (size_t)sysconf(_SC_PAGESIZE);
        size_t size = SECTION_RVA + file.size - HEADERS_SIZE;
        uint8_t *mapped =
            mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert_true(mapped != MAP_FAILED);
        memcpy(mapped, file.data, HEADERS_SIZE);
        memcpy(mapped + SECTION_RVA, file.data + HEADERS_SIZE, file.size - HEADERS_SIZE);
        assert_int_equal(mprotect(mapped + page, SECTION_RVA - page, PROT_NONE), 0);
        expect_contents(mapped, size, IMAGE_MAPPED, recipe);
        expect_contents(mapped, IMAGE_SIZE_FROM_HEADERS, IMAGE_MAPPED, recipe);
        assert_int_equal(munmap(mapped, size), 0);
        buffer_free(&file);
    }
}

static void refuses_tokens_that_name_no_method(void **state)
{
    (void)state;
    static const uint32_t TOKENS[] = {0,          0x06000000, 0x06000003,
                                      0x04000001, 0x2B000002, UINT32_MAX};
    struct buffer file = build_image((struct recipe){0});
    struct image image;
    assert_true(image_open(&image, file.data, file.size, IMAGE_FLAT));
    for (size_t i = 0; i < COUNT_OF(TOKENS); i++) {
        struct buffer name = {0};
        assert_false(name_method(&(struct naming){.scope = &image.scope}, TOKENS[i], &name, NULL));
        assert_string_equal(buffer_text(&name), "?");
        buffer_free(&name);
    }
    buffer_free(&file);
}

// Exactly as large as its contents, so that the sanitizer sees a read past the end.
static uint8_t *copy_of(const uint8_t *data, size_t size)
{
    uint8_t *copy = size ? malloc(size) : NULL;
    if (!copy)
        abort();
    return memcpy(copy, data, size);
}

static void refuses_an_image_cut_anywhere(void **state)
{
    (void)state;
    struct buffer file = build_image((struct recipe){.ready_to_run = true});
    struct image image;
    assert_false(image_open(&image, NULL, IMAGE_SIZE_FROM_HEADERS, IMAGE_MAPPED));
    for (size_t size = 1; size < file.size; size++) {
        uint8_t *cut = copy_of(file.data, size);
        assert_false(image_open(&image, cut, size, IMAGE_FLAT));
        assert_int_equal(image_entry_point(&image), 0);
        free(cut);
    }
    buffer_free(&file);
}

static uint32_t next_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33);
}

static void survives_damage(void **state)
{
    (void)state;
    struct buffer files[] = {build_image((struct recipe){0}),
                             build_image((struct recipe){true, true, true})};
    struct buffer names = {0};
    uint64_t seed = 1;
    unsigned refused = 0;
    unsigned incomplete = 0;
    for (unsigned round = 0; round < 50000; round++) {
        const struct buffer *file = &files[round % 2];
        uint8_t *damaged = copy_of(file->data, file->size);
        for (unsigned i = 0; i <= round % 7; i++) {
            uint32_t limit = next_random(&seed) % 2 ? 0x20 : 0x100; // small numbers are often valid
            uint32_t offset = next_random(&seed) % file->size;
            damaged[offset] = (uint8_t)(next_random(&seed) % limit);
        }
        struct image image;
        buffer_clear(&names);
        if (image_open(&image, damaged, file->size, IMAGE_FLAT))
            incomplete += !name_everything(&image, &names);
        else
            refused++;
        buffer_append_span(&names, image_assembly_name(&image));
        buffer_append_span(&names, image_mvid(&image));
        free(damaged);
    }
    assert_true(refused > 1000 && incomplete > 1000);
    buffer_free(&names);
    buffer_free(&files[0]);
    buffer_free(&files[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_kind_of_image_in_both_layouts),
        cmocka_unit_test(refuses_tokens_that_name_no_method),
        cmocka_unit_test(refuses_an_image_cut_anywhere),
        cmocka_unit_test(survives_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
