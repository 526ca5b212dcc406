#include "cil/body.h"

#include "base/reader.h"

enum {
    FORMAT_MASK = 0x3,
    FORMAT_TINY = 0x2,
    FORMAT_FAT = 0x3,
    MORE_SECTIONS = 0x8,
    INIT_LOCALS = 0x10,
    TINY_MAX_STACK = 8,
    FAT_HEADER_SIZE = 12,
};

bool method_body_read(struct span bytes, struct method_body *body)
{
    struct reader reader = reader_of(bytes);
    uint8_t flags = reader_u8(&reader);
    *body = (struct method_body){.max_stack = TINY_MAX_STACK};
    if ((flags & FORMAT_MASK) == FORMAT_TINY) {
        body->code = reader_take(&reader, flags >> 2);
        return !reader.failed;
    }

    size_t header_size = (size_t)(reader_u8(&reader) >> 4) * 4;
    if ((flags & FORMAT_MASK) != FORMAT_FAT || header_size < FAT_HEADER_SIZE)
        return false;
    body->zeroes_locals = flags & INIT_LOCALS;
    body->max_stack = reader_u16(&reader);
    uint32_t code_size = reader_u32(&reader);
    body->locals_token = reader_u32(&reader);
    reader_seek(&reader, header_size);
    body->code = reader_take(&reader, code_size);
    if (flags & MORE_SECTIONS) {
        reader_seek(&reader, (reader.offset + 3) & ~(size_t)3);
        body->sections = reader_take(&reader, reader_left(&reader));
    }
    return !reader.failed;
}
