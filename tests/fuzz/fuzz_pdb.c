// A portable PDB: its documents, and its sequence points.
#include "metadata/pdb.h"
#include "support/fuzz.h"

enum {
    MOST_ROWS = 64 // of each table; more would only slow the search
};

static void name_document(const struct tables *pdb, uint32_t document)
{
    struct buffer name = {0};
    if (pdb_append_document_name(pdb, document, &name))
        REQUIRE(name.size > 0);
    buffer_free(&name);
}

static void read_points(const struct tables *pdb, uint32_t method)
{
    struct sequence_points points = sequence_points_of(pdb, method);
    struct sequence_point visible = {0}, found;
    for (struct sequence_point point; sequence_points_next(&points, &point);)
        if (point.line)
            visible = point;
    (void)pdb_locate(pdb, method, 0, &found);
    bool is_found = pdb_locate(pdb, method, visible.il_offset, &found);
    if (visible.line && !points.blob.failed)
        REQUIRE(is_found && found.line == visible.line && found.document == visible.document);
    if (is_found)
        name_document(pdb, found.document);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct tables pdb;
    if (!tables_open(&pdb, (struct span){data, size}))
        return 0;
    fuzz_touch(pdb.pdb_id);
    for (uint32_t row = 0; row <= MOST_ROWS; row++) {
        name_document(&pdb, token_of(TABLE_DOCUMENT, row));
        read_points(&pdb, token_of(TABLE_METHOD_DEF, row));
    }
    return 0;
}
