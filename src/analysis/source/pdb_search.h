// Finds the portable PDBs of a process's images, in the places that docs/sites.md lists.
//
// The search owns the PDBs that it has found, which last until pdb_search_free.
#pragma once

#include "analysis/source/bundle.h"
#include "base/map.h"
#include "metadata/tables.h"
#include "record/records.h"

// To begin, set `program` and zero the rest.
struct pdb_search {
    struct span program; // the path of the entry assembly or the executable
    struct map found;    // by PDB id
    struct map searched; // a set of PDB ids, each with an image's path, that were looked for
};

void pdb_search_free(struct pdb_search *search);

// Returns the tables of the PDB whose id the image names, or NULL. The files are searched only once
// for each image. Unless `bundle` is NULL, the search also tries the image's file in that bundle.
const struct tables *pdb_search_find(struct pdb_search *search, const struct record_image *image,
                                     const struct bundle *bundle);
