// Implements tables_open: finds the streams under the metadata root, and the tables in their
// stream.
#include "metadata/tables.h"

#include "base/reader.h"

enum {
    ROOT_MAGIC = 0x424A5342, // "BSJB"
    MAX_STREAM_NAME = 32,
    PDB_ID_SIZE = 20,
};

enum heap_flags {
    WIDE_STRINGS = 0x01,
    WIDE_GUIDS = 0x02,
    WIDE_BLOBS = 0x04,
    EXTRA_DATA = 0x40, // four more bytes follow the row counts
};

struct streams {
    struct span tables;
    struct span pdb;
    bool minimal_delta; // every index takes four bytes
};

static struct span read_stream_name(struct reader *reader)
{
    const uint8_t *start = reader->data + reader->offset;
    size_t size = 0;
    while (reader_u8(reader) != 0) {
        if (++size == MAX_STREAM_NAME)
            reader->failed = true;
    }
    (void)reader_take(reader, 3 - size % 4);
    return (struct span){start, size};
}

static bool find_streams(struct tables *tables, struct streams *streams, struct span root)
{
    struct reader reader = reader_of(root);
    if (reader_u32(&reader) != ROOT_MAGIC)
        return false;
    (void)reader_take(&reader, 8);                   // version numbers, reserved
    (void)reader_take(&reader, reader_u32(&reader)); // version text
    (void)reader_u16(&reader);                       // flags

    for (unsigned left = reader_u16(&reader); left > 0; left--) {
        uint32_t offset = reader_u32(&reader);
        uint32_t size = reader_u32(&reader);
        struct span name = read_stream_name(&reader);
        if (reader.failed || offset > root.size || size > root.size - offset)
            return false;

        struct span stream = {root.data + offset, size};
        if (span_is(name, "#~") || span_is(name, "#-"))
            streams->tables = stream;
        else if (span_is(name, "#Strings"))
            tables->strings = stream;
        else if (span_is(name, "#US"))
            tables->user_strings = stream;
        else if (span_is(name, "#Blob"))
            tables->blobs = stream;
        else if (span_is(name, "#GUID"))
            tables->guids = stream;
        else if (span_is(name, "#Pdb"))
            streams->pdb = stream;
        else if (span_is(name, "#JTD"))
            streams->minimal_delta = true;
    }
    return !reader.failed;
}

static bool read_row_counts(struct reader *reader, uint64_t present, struct schema_sizes *sizes)
{
    for (unsigned id = 0; id < TABLE_COUNT; id++) {
        if (present >> id & 1)
            sizes->rows[id] = reader_u32(reader);
        if (sizes->rows[id] > TOKEN_MAX_ROW)
            return false;
    }
    return present >> TABLE_COUNT == 0 && !reader->failed;
}

// A PDB refers to rows of its module, so it repeats how many there are.
static bool read_pdb_stream(struct tables *tables, struct span stream, struct schema_sizes *sizes)
{
    struct reader reader = reader_of(stream);
    tables->pdb_id = reader_take(&reader, PDB_ID_SIZE);
    (void)reader_u32(&reader); // entry point
    return read_row_counts(&reader, reader_u64(&reader), sizes);
}

static bool find_tables(struct tables *tables, const struct streams *streams)
{
    struct reader reader = reader_of(streams->tables);
    (void)reader_take(&reader, 6); // reserved, version numbers
    uint8_t flags = reader_u8(&reader);
    (void)reader_u8(&reader); // reserved
    uint64_t present = reader_u64(&reader);
    uint64_t sorted = reader_u64(&reader);

    struct schema_sizes sizes = {
        .wide_strings = streams->minimal_delta || (flags & WIDE_STRINGS),
        .wide_guids = streams->minimal_delta || (flags & WIDE_GUIDS),
        .wide_blobs = streams->minimal_delta || (flags & WIDE_BLOBS),
        .wide_rows = streams->minimal_delta,
    };
    if (streams->pdb.data && !read_pdb_stream(tables, streams->pdb, &sizes))
        return false;
    if (!read_row_counts(&reader, present, &sizes))
        return false;
    if (flags & EXTRA_DATA)
        (void)reader_u32(&reader);

    for (unsigned id = 0; id < TABLE_COUNT; id++) {
        if (!(present >> id & 1) || sizes.rows[id] == 0)
            continue;
        struct table *table = &tables->table[id];
        table->column_count = (uint8_t)schema_lay_out(id, &sizes, table->offsets);
        if (table->column_count == 0)
            return false;
        uint64_t row_size = table->offsets[table->column_count];
        table->row_count = sizes.rows[id];
        table->rows = reader_take(&reader, row_size * table->row_count).data;
        table->sorted = sorted >> id & 1;
    }
    return !reader.failed;
}

bool tables_open(struct tables *tables, struct span root)
{
    struct streams streams = {0};
    memset(tables, 0, sizeof *tables);
    if (find_streams(tables, &streams, root) && find_tables(tables, &streams))
        return true;
    memset(tables, 0, sizeof *tables);
    return false;
}
