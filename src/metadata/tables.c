#include "metadata/tables.h"

#include "metadata/signature.h"

enum {
    GUID_SIZE = 16
};

// The row and the column must exist.
static uint32_t cell_at(const struct table *table, uint32_t row, unsigned column)
{
    size_t row_size = table->offsets[table->column_count];
    const uint8_t *cell = table->rows + (row - 1) * row_size + table->offsets[column];
    if (table->offsets[column + 1] - table->offsets[column] == 2) {
        uint16_t narrow = 0;
        memcpy(&narrow, cell, sizeof narrow);
        return narrow;
    }
    uint32_t wide = 0;
    memcpy(&wide, cell, sizeof wide);
    return wide;
}

uint32_t tables_row_count(const struct tables *tables, enum table_id table)
{
    return table < TABLE_COUNT ? tables->table[table].row_count : 0;
}

bool tables_has(const struct tables *tables, uint32_t token)
{
    return token_row(token) != 0 &&
           token_row(token) <= tables_row_count(tables, token_table(token));
}

static bool has_cell(const struct tables *tables, uint32_t token, unsigned column)
{
    return tables_has(tables, token) && column < tables->table[token_table(token)].column_count;
}

uint32_t tables_cell(const struct tables *tables, uint32_t token, unsigned column)
{
    if (!has_cell(tables, token, column))
        return 0;
    return cell_at(&tables->table[token_table(token)], token_row(token), column);
}

uint32_t tables_reference(const struct tables *tables, uint32_t token, unsigned column)
{
    return schema_decode(token_table(token), column, tables_cell(tables, token, column));
}

struct span tables_string(const struct tables *tables, uint32_t token, unsigned column)
{
    uint32_t offset = tables_cell(tables, token, column);
    if (!has_cell(tables, token, column) || offset >= tables->strings.size)
        return (struct span){0};
    const uint8_t *start = tables->strings.data + offset;
    const uint8_t *end = memchr(start, 0, tables->strings.size - offset);
    return end ? (struct span){start, (size_t)(end - start)} : (struct span){0};
}

static struct span blob_at(struct span heap, uint32_t offset)
{
    struct reader reader = reader_of(heap);
    reader_seek(&reader, offset);
    uint32_t size = signature_read_unsigned(&reader);
    if (reader.failed || size > reader_left(&reader))
        return (struct span){0};
    return (struct span){heap.data + reader.offset, size};
}

struct span tables_blob(const struct tables *tables, uint32_t token, unsigned column)
{
    if (!has_cell(tables, token, column))
        return (struct span){0};
    return blob_at(tables->blobs, tables_cell(tables, token, column));
}

struct span tables_guid(const struct tables *tables, uint32_t token, unsigned column)
{
    size_t number = tables_cell(tables, token, column);
    if (number == 0 || number > tables->guids.size / GUID_SIZE)
        return (struct span){0};
    return (struct span){tables->guids.data + (number - 1) * GUID_SIZE, GUID_SIZE};
}

struct span tables_user_string(const struct tables *tables, uint32_t token)
{
    if (token_table(token) != TABLE_USER_STRING)
        return (struct span){0};
    struct span text = blob_at(tables->user_strings, token_row(token));
    text.size -= text.size % 2; // a byte of flags follows the text
    return text;
}

// How many rows have less than `key` in a column that is in rising order.
static uint32_t count_below(const struct table *table, unsigned column, uint32_t key)
{
    uint32_t low = 0;
    uint32_t high = table->row_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (cell_at(table, middle + 1, column) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t tables_find(const struct tables *tables, enum table_id table, unsigned column,
                     uint32_t target, uint32_t after)
{
    uint32_t key = schema_encode(table, column, target);
    if (key == 0)
        return 0;
    const struct table *rows = &tables->table[table];
    uint32_t skipped =
        rows->sorted && after == 0 ? count_below(rows, column, key) : token_row(after);
    for (uint32_t row = skipped + 1; row <= rows->row_count; row++) {
        if (cell_at(rows, row, column) == key)
            return token_of(table, row);
        if (rows->sorted)
            break;
    }
    return 0;
}

uint32_t tables_owner(const struct tables *tables, uint32_t member)
{
    bool is_method = token_table(member) == TABLE_METHOD_DEF;
    if (!tables_has(tables, member) || (!is_method && token_table(member) != TABLE_FIELD))
        return 0;

    // Where members are out of order, a type's list runs over a table of pointers to them.
    enum table_id pointers = is_method ? TABLE_METHOD_PTR : TABLE_FIELD_PTR;
    uint32_t position = token_row(member);
    if (tables_row_count(tables, pointers) > 0 &&
        tables_cell(tables, token_of(pointers, position), COLUMN_PTR_TARGET) != position)
        position = token_row(tables_find(tables, pointers, COLUMN_PTR_TARGET, member, 0));
    if (position == 0)
        return 0;

    // The owner is the last type whose list starts at or before the member.
    unsigned list = is_method ? COLUMN_TYPE_DEF_METHODS : COLUMN_TYPE_DEF_FIELDS;
    uint32_t row = count_below(&tables->table[TABLE_TYPE_DEF], list, position + 1);
    return row ? token_of(TABLE_TYPE_DEF, row) : 0;
}
