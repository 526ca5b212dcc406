#include "metadata/image.h"

#include "base/reader.h"
#include "metadata/tables_scope.h"

_Static_assert(offsetof(struct image, tables) == offsetof(struct tables_scope, tables),
               "An image must start like a struct tables_scope.");

enum {
    DOS_MAGIC = 0x5A4D, // "MZ"
    DOS_PE_OFFSET = 0x3C,
    PE_MAGIC = 0x4550, // "PE\0\0"
    PE32_MAGIC = 0x10B,
    PE32_PLUS_MAGIC = 0x20B,
    PE32_DIRECTORY_COUNT_OFFSET = 92,
    PE32_PLUS_DIRECTORY_COUNT_OFFSET = 108,
    DIRECTORY_SIZE = 8,
    DIRECTORY_DEBUG = 6,
    DIRECTORY_CLI_HEADER = 14,
    SECTION_HEADER_SIZE = 40,
    CLI_METADATA_OFFSET = 8,
    CLI_FLAGS_OFFSET = 16,
    CLI_NATIVE_HEADER_OFFSET = 64,
    CLI_FLAG_NATIVE_ENTRY_POINT = 0x10,
    READY_TO_RUN_MAGIC = 0x525452, // "RTR\0"
};

struct section {
    uint32_t rva;
    uint64_t offset; // from the start of the image
    uint32_t size;
};

static size_t section_count(const struct image *image)
{
    return image->section_headers.size / SECTION_HEADER_SIZE;
}

static struct section section_at(const struct image *image, size_t index)
{
    struct reader reader = reader_of(image->section_headers);
    reader_seek(&reader, index * SECTION_HEADER_SIZE);
    (void)reader_u64(&reader); // name
    uint32_t size_in_memory = reader_u32(&reader);
    uint32_t rva = reader_u32(&reader);
    uint32_t size_in_file = reader_u32(&reader);
    uint32_t file_offset = reader_u32(&reader);
    // Bytes that a section has only in the file or only in memory are padding, and may not be
    // readable.
    bool is_padded = size_in_memory != 0 && size_in_memory < size_in_file;
    return (struct section){
        .rva = rva,
        .offset = image->layout == IMAGE_MAPPED ? rva : file_offset,
        .size = is_padded ? size_in_memory : size_in_file,
    };
}

struct span image_at(const struct image *image, uint32_t rva)
{
    for (size_t i = 0; i < section_count(image); i++) {
        struct section section = section_at(image, i);
        if (rva < section.rva || rva - section.rva >= section.size)
            continue;
        uint64_t start = section.offset + (rva - section.rva);
        uint64_t end = section.offset + section.size;
        if (end > image->bytes.size)
            end = image->bytes.size;
        if (start < end)
            return (struct span){image->bytes.data + start, (size_t)(end - start)};
    }
    return (struct span){0};
}

// Reads an address and a size at `offset` in `header`, and returns the bytes that they refer to.
// The result is empty unless all of those bytes are there.
static struct span follow_directory(const struct image *image, struct span header, size_t offset)
{
    struct reader directory = reader_of(header);
    reader_seek(&directory, offset);
    uint32_t rva = reader_u32(&directory);
    uint32_t size = reader_u32(&directory);
    struct reader contents = reader_of(image_at(image, rva));
    return reader_take(&contents, size);
}

static struct span cli_header(const struct image *image)
{
    return follow_directory(image, image->data_directories,
                            (size_t)DIRECTORY_CLI_HEADER * DIRECTORY_SIZE);
}

static struct span find_data_directories(struct span optional_header)
{
    struct reader reader = reader_of(optional_header);
    uint16_t magic = reader_u16(&reader);
    if (magic != PE32_MAGIC && magic != PE32_PLUS_MAGIC)
        return (struct span){0};
    reader_seek(&reader, magic == PE32_MAGIC ? PE32_DIRECTORY_COUNT_OFFSET
                                             : PE32_PLUS_DIRECTORY_COUNT_OFFSET);
    uint64_t size = (uint64_t)reader_u32(&reader) * DIRECTORY_SIZE;
    return reader_take(&reader, size < reader_left(&reader) ? size : reader_left(&reader));
}

static bool read_headers(struct image *image)
{
    struct reader reader = reader_of(image->bytes);
    if (reader_u16(&reader) != DOS_MAGIC)
        return false;
    reader_seek(&reader, DOS_PE_OFFSET);
    reader_seek(&reader, reader_u32(&reader));
    if (reader_u32(&reader) != PE_MAGIC)
        return false;
    (void)reader_u16(&reader); // machine
    uint64_t sections = reader_u16(&reader);
    (void)reader_take(&reader, 12); // time stamp, symbol table
    uint16_t optional_header_size = reader_u16(&reader);
    (void)reader_u16(&reader); // characteristics
    image->data_directories = find_data_directories(reader_take(&reader, optional_header_size));
    image->section_headers = reader_take(&reader, sections * SECTION_HEADER_SIZE);
    return !reader.failed;
}

static size_t size_from_headers(const struct image *image)
{
    uint64_t size = 0;
    for (size_t i = 0; i < section_count(image); i++) {
        struct section section = section_at(image, i);
        if (section.offset + section.size > size)
            size = section.offset + section.size;
    }
    return (size_t)size;
}

bool image_open(struct image *image, const void *base, size_t size, enum image_layout layout)
{
    *image = (struct image){
        .scope = {&TABLES_SCOPE_CALLS},
        .bytes = {base, base ? size : 0},
        .layout = layout,
    };
    bool has_headers = read_headers(image);
    if (size == IMAGE_SIZE_FROM_HEADERS)
        image->bytes.size = size_from_headers(image);
    if (!has_headers)
        return false;

    struct span header = cli_header(image);
    image->ready_to_run_header = follow_directory(image, header, CLI_NATIVE_HEADER_OFFSET);
    struct reader native = reader_of(image->ready_to_run_header);
    image->has_ready_to_run_code = reader_u32(&native) == READY_TO_RUN_MAGIC;
    return tables_open(&image->tables, follow_directory(image, header, CLI_METADATA_OFFSET));
}

struct span image_debug_directory(const struct image *image)
{
    return follow_directory(image, image->data_directories,
                            (size_t)DIRECTORY_DEBUG * DIRECTORY_SIZE);
}

struct span image_assembly_name(const struct image *image)
{
    return tables_string(&image->tables, token_of(TABLE_ASSEMBLY, 1), COLUMN_ASSEMBLY_NAME);
}

struct span image_mvid(const struct image *image)
{
    return tables_guid(&image->tables, token_of(TABLE_MODULE, 1), COLUMN_MODULE_MVID);
}

uint32_t image_entry_point(const struct image *image)
{
    struct reader reader = reader_of(cli_header(image));
    reader_seek(&reader, CLI_FLAGS_OFFSET);
    uint32_t flags = reader_u32(&reader);
    uint32_t token = reader_u32(&reader);
    if ((flags & CLI_FLAG_NATIVE_ENTRY_POINT) || token_table(token) != TABLE_METHOD_DEF)
        return 0;
    return tables_has(&image->tables, token) ? token : 0;
}
