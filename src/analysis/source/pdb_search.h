// Finds the portable PDBs of a process's images.
#pragma once

#include "analysis/source/bundle.h"
#include "base/map.h"
#include "metadata/tables.h"
#include "record/records.h"

// Zeroed memory but for `program` is a search that has found nothing yet.
struct pdb_search {
    struct span program; // the path of the entry assembly or the executable
    struct map found;    // by id
    struct map searched; // by id and the path of the image
};

void pdb_search_free(struct pdb_search *search);

// NULL unless a PDB with the image's id is found. Each is looked for once, and lasts until freed.
// With a `bundle`, the image's file is also read from that.
const struct tables *pdb_search_find(struct pdb_search *search, const struct record_image *image,
                                     const struct bundle *bundle);
