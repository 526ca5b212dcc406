// Prints the sequence points of portable PDBs, in the same form as tests/programs/PdbOracle.cs.
// Fails if looking up a visible point's offset finds another. Usage: pdb_dump FILE...
#include "analysis/source/program_files.h"
#include "metadata/pdb.h"

#include <stdio.h>
#include <unistd.h>

static bool dump_method(const struct tables *pdb, uint32_t row)
{
    uint32_t method = token_of(TABLE_METHOD_DEF, row);
    struct sequence_points points = sequence_points_of(pdb, method);
    for (struct sequence_point point; sequence_points_next(&points, &point);) {
        printf("%u %u %u %u\n", row, point.il_offset, token_row(point.document), point.line);
        struct sequence_point found;
        if (point.line && (!pdb_locate(pdb, method, point.il_offset, &found) ||
                           found.line != point.line || found.document != point.document))
            return false;
    }
    return !points.blob.failed;
}

static bool dump(struct span bytes)
{
    struct tables pdb;
    bool is_sound = tables_open(&pdb, bytes);
    for (uint32_t row = 1; is_sound && row <= tables_row_count(&pdb, TABLE_DOCUMENT); row++) {
        struct buffer name = {0};
        is_sound = pdb_append_document_name(&pdb, token_of(TABLE_DOCUMENT, row), &name);
        printf("document %s\n", buffer_text(&name));
        buffer_free(&name);
    }
    uint32_t methods = tables_row_count(&pdb, TABLE_METHOD_DEBUG_INFORMATION);
    for (uint32_t row = 1; is_sound && row <= methods; row++)
        is_sound = dump_method(&pdb, row);
    return is_sound;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        size_t size = 0;
        struct span path = span_of(argv[i]);
        struct buffer bytes = {0};
        int file = file_open_beside(path, path_base_name(path), "", &size);
        bool is_dumped = file >= 0 && file_read(file, 0, size, &bytes) && dump(buffer_span(&bytes));
        buffer_free(&bytes);
        if (!is_dumped) {
            (void)fprintf(stderr, "cannot read %s\n", argv[i]);
            return 1;
        }
        (void)close(file);
    }
    return 0;
}
