#include "metadata/pdb.h"

#include "metadata/signature.h"

enum {
    COLUMN_DOCUMENT_NAME = 0,
    COLUMN_DEBUG_DOCUMENT = 0,
    COLUMN_DEBUG_POINTS = 1,
    LONGEST_DOCUMENT_NAME = 4096,
    LAST_POSITION = 0x1FFFFFFF, // of IL offsets and of lines
};

static uint32_t read_document(struct reader *blob)
{
    uint32_t row = signature_read_unsigned(blob);
    blob->failed |= !row || row > TOKEN_MAX_ROW;
    return token_of(TABLE_DOCUMENT, token_row(row));
}

struct sequence_points sequence_points_of(const struct tables *pdb, uint32_t method)
{
    uint32_t row = token_table(method) == TABLE_METHOD_DEF ? token_row(method) : 0;
    uint32_t debug = token_of(TABLE_METHOD_DEBUG_INFORMATION, row);
    struct sequence_points points = {
        .blob = reader_of(tables_blob(pdb, debug, COLUMN_DEBUG_POINTS)),
        .last.document = tables_reference(pdb, debug, COLUMN_DEBUG_DOCUMENT),
    };
    if (!reader_left(&points.blob))
        return points;
    (void)signature_read_unsigned(&points.blob); // the signature of the locals
    // A method that spans documents names the first one here.
    if (!token_row(points.last.document))
        points.last.document = read_document(&points.blob);
    return points;
}

// Returns the line that the point starts on, or 0 if it is hidden. Columns are passed over.
static uint32_t read_line(struct sequence_points *points)
{
    struct reader *blob = &points->blob;
    bool spans_lines = signature_read_unsigned(blob) != 0;
    if (spans_lines)
        (void)signature_read_signed(blob);
    else if (!signature_read_unsigned(blob))
        return 0;

    int64_t line = points->visible_line;
    if (line) {
        line += signature_read_signed(blob);
        (void)signature_read_signed(blob);
    } else {
        line = signature_read_unsigned(blob);
        (void)signature_read_unsigned(blob);
    }
    blob->failed |= line < 1 || line > LAST_POSITION;
    points->visible_line = (uint32_t)line;
    return points->visible_line;
}

bool sequence_points_next(struct sequence_points *points, struct sequence_point *point)
{
    struct reader *blob = &points->blob;
    while (reader_left(blob)) {
        uint32_t advance = signature_read_unsigned(blob);
        if (points->started && !advance) {
            points->last.document = read_document(blob);
            continue;
        }
        points->started = true;
        points->last.il_offset += advance;
        points->last.line = read_line(points);
        blob->failed |= points->last.il_offset > LAST_POSITION;
        *point = points->last;
        return !blob->failed;
    }
    return false;
}

bool pdb_locate(const struct tables *pdb, uint32_t method, uint32_t il_offset,
                struct sequence_point *point)
{
    *point = (struct sequence_point){0};
    struct sequence_points points = sequence_points_of(pdb, method);
    for (struct sequence_point next; sequence_points_next(&points, &next);) {
        if (next.il_offset > il_offset && point->line)
            break;
        if (next.line)
            *point = next;
    }
    return point->line && !points.blob.failed;
}

bool pdb_append_document_name(const struct tables *pdb, uint32_t document, struct buffer *out)
{
    size_t start = out->size;
    struct reader parts = reader_of(tables_blob(pdb, document, COLUMN_DOCUMENT_NAME));
    uint8_t separator = reader_u8(&parts);
    for (bool is_first = true; reader_left(&parts); is_first = false) {
        struct reader heap = reader_of(pdb->blobs);
        reader_seek(&heap, signature_read_unsigned(&parts));
        struct span part = reader_take(&heap, signature_read_unsigned(&heap));
        if (heap.failed || out->size - start + part.size > LONGEST_DOCUMENT_NAME)
            return false;
        if (separator && !is_first)
            buffer_append_u8(out, separator);
        buffer_append_span(out, part);
    }
    return !parts.failed && !out->failed && out->size > start;
}
