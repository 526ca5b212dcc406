// Reads the sequence points of a portable PDB, which tie IL offsets to source lines.
//
// The tables are only borrowed and read, so several threads may use one PDB.
#pragma once

#include "base/buffer.h"
#include "base/reader.h"
#include "metadata/tables.h"

struct sequence_point {
    uint32_t il_offset;
    uint32_t document; // a token
    uint32_t line;     // 0 for a hidden point: code that the compiler added
};

struct sequence_points {
    struct reader blob; // `failed` if the points ended at damage
    struct sequence_point last;
    uint32_t visible_line;
    bool started;
};

// `method` is a MethodDef of the module that the PDB describes.
struct sequence_points sequence_points_of(const struct tables *pdb, uint32_t method);
bool sequence_points_next(struct sequence_points *points, struct sequence_point *point);

// Finds the last visible point at or before the offset. For code that comes before every visible
// point, it finds the first.
bool pdb_locate(const struct tables *pdb, uint32_t method, uint32_t il_offset,
                struct sequence_point *point);

// Returns false if the name is damaged or empty.
bool pdb_append_document_name(const struct tables *pdb, uint32_t document, struct buffer *out);
