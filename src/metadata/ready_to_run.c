#include "metadata/ready_to_run.h"

#include "base/reader.h"

enum {
    SECTION_COUNT_OFFSET = 12,
    SECTION_OF_METHODS = 103,
    BLOCK_SIZE = 16,
    HAS_LOW_HALF = 1,
    HAS_HIGH_HALF = 2,
};

static struct span find_section(const struct image *image, uint32_t wanted)
{
    struct reader header = reader_of(image->ready_to_run_header);
    reader_seek(&header, SECTION_COUNT_OFFSET);
    for (uint32_t left = reader_u32(&header); left && !header.failed; left--) {
        uint32_t type = reader_u32(&header);
        uint32_t address = reader_u32(&header);
        (void)reader_u32(&header);
        if (type == wanted)
            return image_at(image, address);
    }
    return (struct span){0};
}

// The first byte's trailing ones say how many more bytes follow.
static uint64_t read_number(struct reader *reader)
{
    uint64_t first = reader_u8(reader);
    unsigned more = (unsigned)__builtin_ctzll(~first);
    if (more >= 4)
        return reader_u32(reader);
    return (first | reader_unsigned(reader, more) << 8) >> (more + 1);
}

// The section is a sparse array by row. An index leads to a binary tree for each block of rows.
bool ready_to_run_has_method(const struct image *image, uint32_t method)
{
    if (!image->has_ready_to_run_code)
        return false;
    struct reader array = reader_of(find_section(image, SECTION_OF_METHODS));
    uint64_t head = read_number(&array);
    uint64_t index = (uint64_t)token_row(method) - 1;
    if (index >= head >> 2)
        return false;
    size_t base = array.offset;
    size_t entry_bytes = head & 2 ? 4 : 1 + (head & 1);
    reader_seek(&array, base + index / BLOCK_SIZE * entry_bytes);
    reader_seek(&array, base + reader_unsigned(&array, entry_bytes));
    for (uint64_t half = BLOCK_SIZE / 2; half && !array.failed; half /= 2) {
        size_t place = array.offset;
        uint64_t node = read_number(&array);
        // A node without halves is the only element under it.
        if (!(node & (HAS_LOW_HALF | HAS_HIGH_HALF)))
            return !array.failed && node >> 2 == index % BLOCK_SIZE;
        if (!(node & (index & half ? HAS_HIGH_HALF : HAS_LOW_HALF)))
            return false;
        if (index & half)
            reader_seek(&array, place + (node >> 2));
    }
    return !array.failed;
}
