// Reads what an image says about its portable PDB. The spans in the result point into the image.
// Any thread may call this.
#pragma once

#include "metadata/image.h"

enum {
    PDB_ID_SIZE = 20
};

struct debug_directory {
    bool has_pdb;
    uint8_t pdb_id[PDB_ID_SIZE];
    struct span pdb_path;
    struct span embedded_pdb; // "MPDB", its size when inflated, then a raw deflate stream
};

struct debug_directory debug_directory_read(const struct image *image);
