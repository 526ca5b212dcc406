#include "metadata/builder.h"

#include "base/hash.h"
#include "metadata/signature.h"

// The file has one section, which holds the CLI header, the bodies and the metadata.
enum {
    FILE_ALIGNMENT = 0x200,
    SECTION_ALIGNMENT = 0x2000,
    SECTION_ADDRESS = SECTION_ALIGNMENT,
    PE_HEADER_OFFSET = 0x80,
    CLI_HEADER_BYTES = 72,
    CLI_DIRECTORY = 14,
    DIRECTORY_COUNT = 16,
    VERSION_ID = 1, // the one GUID, which is a hash of the contents
    LARGEST_PART = 256 * 1024 * 1024,
};

void builder_free(struct builder *builder)
{
    for (size_t table = 0; table < TABLE_COUNT; table++)
        buffer_free(&builder->rows[table]);
    buffer_free(&builder->strings);
    buffer_free(&builder->user_strings);
    buffer_free(&builder->blobs);
    buffer_free(&builder->bodies);
    map_free(&builder->known);
}

static void append_zeros(struct buffer *out, size_t count)
{
    void *room = count ? buffer_extend(out, count) : NULL;
    if (room)
        memset(room, 0, count);
}

static void align(struct buffer *out, size_t from, size_t alignment)
{
    append_zeros(out, (alignment - (out->size - from) % alignment) % alignment);
}

static uint32_t checked(struct builder *builder, const struct buffer *part, size_t result)
{
    builder->failed |= part->failed || part->size > LARGEST_PART;
    return builder->failed ? 0 : (uint32_t)result;
}

// Returns the place for the number of these bytes, which is 0 if they are new. NULL on failure.
static uint64_t *find(struct builder *builder, struct span bytes, uint64_t kind)
{
    struct map_slot *slot = map_insert(&builder->known, hash_key(bytes, kind));
    builder->failed |= !slot;
    return slot ? &slot->number : NULL;
}

// Every heap starts with an empty entry. A counted entry has its length in front.
static uint32_t add_entry(struct builder *builder, struct buffer *heap, struct span bytes,
                          bool is_counted, const char *ending, size_t ending_size)
{
    // An empty literal is no empty entry, since it has its last byte.
    uint64_t *offset =
        bytes.size || (is_counted && ending_size)
            ? find(builder, bytes, TABLE_COUNT + (is_counted ? 2U : 0U) + ending_size)
            : NULL;
    if (!offset || *offset)
        return offset ? (uint32_t)*offset : 0;
    append_zeros(heap, !heap->size);
    *offset = heap->size;
    if (is_counted)
        signature_append_unsigned(heap, (uint32_t)(bytes.size + ending_size));
    buffer_append_span(heap, bytes);
    buffer_append(heap, ending, ending_size);
    return checked(builder, heap, *offset);
}

uint32_t builder_string(struct builder *builder, struct span text)
{
    return add_entry(builder, &builder->strings, text, false, "", 1);
}

uint32_t builder_blob(struct builder *builder, struct span bytes)
{
    return add_entry(builder, &builder->blobs, bytes, true, "", 0);
}

uint32_t builder_user_string(struct builder *builder, struct span units)
{
    // The last byte says that the string may need more than a plain comparison of its bytes.
    uint32_t offset = add_entry(builder, &builder->user_strings, units, true, "\1", 1);
    builder->failed |= offset > TOKEN_MAX_ROW;
    return token_of(TABLE_USER_STRING, offset);
}

uint32_t builder_body(struct builder *builder, struct builder_body body)
{
    enum {
        FAT_HEADER = 0x3003, // of three words
        HAS_SECTIONS = 0x08,
        ZEROES_LOCALS = 0x10,
        FAT_CLAUSES = 0x41,
        SECTION_HEADER_BYTES = 4,
    };
    struct buffer *bodies = &builder->bodies;
    size_t offset = bodies->size;
    buffer_append_u16(bodies, FAT_HEADER | ZEROES_LOCALS | (body.clauses.size ? HAS_SECTIONS : 0));
    buffer_append_u16(bodies, body.max_stack);
    buffer_append_u32(bodies, (uint32_t)body.il.size);
    buffer_append_u32(bodies, body.locals);
    buffer_append_span(bodies, body.il);
    align(bodies, 0, 4);
    if (body.clauses.size)
        buffer_append_u32(bodies, FAT_CLAUSES | (uint32_t)(body.clauses.size + SECTION_HEADER_BYTES)
                                                    << 8);
    buffer_append_span(bodies, body.clauses);
    align(bodies, 0, 4);
    return checked(builder, bodies, SECTION_ADDRESS + CLI_HEADER_BYTES + offset);
}

uint32_t builder_add(struct builder *builder, enum table_id table, struct builder_row row)
{
    struct buffer *rows = &builder->rows[table];
    buffer_append(rows, &row, sizeof row);
    return checked(builder, rows, token_of(table, (uint32_t)(rows->size / sizeof row)));
}

uint32_t builder_share(struct builder *builder, enum table_id table, struct builder_row row)
{
    uint64_t *token = find(builder, (struct span){(const uint8_t *)&row, sizeof row}, table);
    if (token && !*token)
        *token = builder_add(builder, table, row);
    return token ? (uint32_t)*token : 0;
}

void builder_begin_assembly(struct builder *builder, const char *name)
{
    uint32_t offset = builder_string(builder, span_of(name));
    (void)builder_add(builder, TABLE_MODULE, (struct builder_row){{0, offset, VERSION_ID}});
    (void)builder_add(builder, TABLE_ASSEMBLY,
                      (struct builder_row){.cells[COLUMN_ASSEMBLY_NAME] = offset});
    (void)builder_add(
        builder, TABLE_TYPE_DEF,
        (struct builder_row){{0, builder_string(builder, span_of("<Module>")), 0, 0,
                              token_of(TABLE_FIELD, 1), token_of(TABLE_METHOD_DEF, 1)}});
}

static void append_rows(const struct builder *builder, enum table_id table,
                        const struct schema_sizes *sizes, struct buffer *out)
{
    uint8_t offsets[SCHEMA_MAX_COLUMNS + 1];
    unsigned columns = schema_lay_out(table, sizes, offsets);
    const struct builder_row *rows = (const struct builder_row *)builder->rows[table].data;
    for (uint32_t row = 0; row < sizes->rows[table]; row++) {
        for (unsigned column = 0; column < columns; column++) {
            uint32_t reference = schema_encode(table, column, rows[row].cells[column]);
            uint32_t cell = reference ? reference : rows[row].cells[column];
            buffer_append(out, &cell, offsets[column + 1] - offsets[column]);
        }
    }
}

static void append_tables(const struct builder *builder, struct buffer *out)
{
    enum {
        WIDE_STRINGS_AND_BLOBS = 0x05
    };
    struct schema_sizes sizes = {.wide_strings = true, .wide_blobs = true};
    uint64_t present = 0;
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        sizes.rows[table] = (uint32_t)(builder->rows[table].size / sizeof(struct builder_row));
        present |= (uint64_t)(sizes.rows[table] > 0) << table;
    }
    buffer_append(out, (const uint8_t[]){0, 0, 0, 0, 2, 0, WIDE_STRINGS_AND_BLOBS, 1}, 8);
    buffer_append_u64(out, present);
    buffer_append_u64(out, UINT64_C(1) << TABLE_GENERIC_PARAM); // the tables that are sorted
    for (size_t table = 0; table < TABLE_COUNT; table++)
        if (sizes.rows[table])
            buffer_append_u32(out, sizes.rows[table]);
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        append_rows(builder, table, &sizes, out);
}

static size_t rounded(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static void append_metadata(const struct builder *builder, struct buffer *out)
{
    static const char version[12] = "v4.0.30319";
    struct buffer tables = {0};
    append_tables(builder, &tables);
    uint64_t id[2] = {hash_bytes(buffer_span(&tables), 0)};
    id[1] = hash_bytes(buffer_span(&builder->strings),
                       hash_bytes(buffer_span(&builder->bodies), id[0]));
    const struct {
        const char *name;
        struct span bytes;
    } streams[] = {
        {"#~", buffer_span(&tables)},
        {"#Strings", buffer_span(&builder->strings)},
        {"#US", buffer_span(&builder->user_strings)},
        {"#GUID", {(const uint8_t *)id, sizeof id}},
        {"#Blob", buffer_span(&builder->blobs)},
    };
    size_t root = out->size;
    buffer_append(out, "BSJB\1\0\1\0\0\0\0\0", 12);
    buffer_append_u32(out, sizeof version);
    buffer_append(out, version, sizeof version);
    buffer_append_u16(out, 0);
    buffer_append_u16(out, COUNT_OF(streams));
    size_t offset = out->size - root;
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        offset += 8 + rounded(strlen(streams[i].name) + 1, 4);
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        size_t size = rounded(streams[i].bytes.size, 4);
        buffer_append_u32(out, (uint32_t)offset);
        buffer_append_u32(out, (uint32_t)size);
        buffer_append(out, streams[i].name, strlen(streams[i].name) + 1);
        align(out, root, 4);
        offset += size;
    }
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        buffer_append_span(out, streams[i].bytes);
        align(out, root, 4);
    }
    out->failed |= tables.failed;
    buffer_free(&tables);
}

// The headers of a 32-bit library for any processor, as II.25.2 prescribes them.
static void append_headers(uint32_t section_bytes, struct buffer *out)
{
    uint32_t stored_bytes = (uint32_t)rounded(section_bytes, FILE_ALIGNMENT);
    uint32_t image_bytes = SECTION_ADDRESS + (uint32_t)rounded(section_bytes, SECTION_ALIGNMENT);
    // clang-format off
    const uint32_t file_header[] = {
        0x4550, 0x014C | 1 << 16,         // "PE"; i386, and one section
        0, 0, 0, 0x00E0 | 0x2022U << 16,  // no time, no symbols; the next header's size; a library
        0x010B, stored_bytes, 0, 0,       // PE32; the sizes of code and data
        0, SECTION_ADDRESS, 0, 0x400000,  // no entry point; where code, data and the image lie
        SECTION_ALIGNMENT, FILE_ALIGNMENT,
        4, 0, 4, 0,                       // versions
        image_bytes, FILE_ALIGNMENT, 0,   // the sizes of the image and the headers; no checksum
        3 | 0x8540U << 16,                // for a console; the usual protections
        0x100000, 0x1000, 0x100000, 0x1000, 0, DIRECTORY_COUNT, // stack and heap
    };
    const uint32_t section[] = {
        section_bytes, SECTION_ADDRESS, stored_bytes, FILE_ALIGNMENT,
        0, 0, 0, 0x60000020,              // no relocations; code that can be read and run
    };
    // clang-format on
    const uint32_t directories[DIRECTORY_COUNT][2] = {
        [CLI_DIRECTORY] = {SECTION_ADDRESS, CLI_HEADER_BYTES}};
    size_t start = out->size;
    buffer_append_text(out, "MZ");
    align(out, start, 0x3C);
    buffer_append_u32(out, PE_HEADER_OFFSET);
    align(out, start, PE_HEADER_OFFSET);
    buffer_append(out, file_header, sizeof file_header);
    buffer_append(out, directories, sizeof directories);
    buffer_append(out, ".text\0\0", 8);
    buffer_append(out, section, sizeof section);
    align(out, start, FILE_ALIGNMENT);
}

bool builder_write(const struct builder *builder, struct buffer *out)
{
    enum {
        RUNTIME_VERSION = 2 | 5 << 16,
        IL_ONLY = 1
    };
    struct buffer metadata = {0};
    append_metadata(builder, &metadata);
    uint32_t before_metadata = CLI_HEADER_BYTES + (uint32_t)builder->bodies.size;
    const uint32_t cli_header[CLI_HEADER_BYTES / 4] = {CLI_HEADER_BYTES, RUNTIME_VERSION,
                                                       SECTION_ADDRESS + before_metadata,
                                                       (uint32_t)metadata.size, IL_ONLY};
    size_t start = out->size;
    append_headers(before_metadata + (uint32_t)metadata.size, out);
    buffer_append(out, cli_header, sizeof cli_header);
    buffer_append_span(out, buffer_span(&builder->bodies));
    buffer_append_span(out, buffer_span(&metadata));
    align(out, start, FILE_ALIGNMENT);
    bool is_whole = !builder->failed && !metadata.failed && !out->failed;
    buffer_free(&metadata);
    return is_whole;
}
