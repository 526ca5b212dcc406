#include "cil/body.h"

#include "metadata/flags.h"

enum {
    FORMAT_MASK = 0x3,
    FORMAT_TINY = 0x2,
    FORMAT_FAT = 0x3,
    MORE_SECTIONS = 0x8,
    INIT_LOCALS = 0x10,
    TINY_MAX_STACK = 8,
    FAT_HEADER_SIZE = 12,
    SECTION_CLAUSES = 0x01,
    SECTION_FAT = 0x40,
    SECTION_NOT_LAST = 0x80,
    SECTION_HEADER_SIZE = 4,
    SMALL_CLAUSE_SIZE = 12,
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

static struct il_clause read_clause(struct reader *reader, bool is_fat)
{
    size_t wide = is_fat ? 4 : 2;
    size_t narrow = is_fat ? 4 : 1;
    struct il_clause clause;
    clause.kind = (uint32_t)reader_unsigned(reader, wide);
    clause.try_offset = (uint32_t)reader_unsigned(reader, wide);
    clause.try_size = (uint32_t)reader_unsigned(reader, narrow);
    clause.handler_offset = (uint32_t)reader_unsigned(reader, wide);
    clause.handler_size = (uint32_t)reader_unsigned(reader, narrow);
    clause.token_or_filter = reader_u32(reader);
    return clause;
}

bool method_body_clauses(struct span sections, struct buffer *clauses)
{
    struct reader reader = reader_of(sections);
    for (bool more = sections.size > 0; more && !reader.failed;) {
        size_t start = reader.offset;
        uint32_t header = reader_u32(&reader);
        bool is_fat = header & SECTION_FAT;
        size_t size = is_fat ? header >> 8 : header >> 8 & 0xFF;
        // Some compilers leave the header out of the size; dividing the whole suits both.
        size_t count = size / (is_fat ? sizeof(struct il_clause) : SMALL_CLAUSE_SIZE);
        for (size_t i = 0; header & SECTION_CLAUSES && i < count && !reader.failed; i++) {
            struct il_clause clause = read_clause(&reader, is_fat);
            if (!reader.failed)
                buffer_append(clauses, &clause, sizeof clause);
        }
        more = header & SECTION_NOT_LAST && size >= SECTION_HEADER_SIZE;
        if (more)
            reader_seek(&reader, (start + size + 3) & ~(size_t)3);
    }
    return !reader.failed && !clauses->failed;
}

bool method_stored_body(const struct image *image, uint32_t method, struct method_body *body)
{
    uint32_t rva = tables_cell(&image->tables, method, COLUMN_METHOD_DEF_RVA);
    uint32_t flags = tables_cell(&image->tables, method, COLUMN_METHOD_DEF_IMPLEMENTATION);
    return rva && !(flags & IMPLEMENTATION_NOT_IL) && method_body_read(image_at(image, rva), body);
}
