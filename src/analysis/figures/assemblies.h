// A reducer that sums costs by the name of the assembly, into the caller's cost table. Compilations
// of no known assembly go under the empty name.
#pragma once

#include "analysis/common/cost_table.h"
#include "analysis/read/pass.h"

// The bits of a row's `marks`.
enum assembly_mark {
    ASSEMBLY_READY_TO_RUN = 1 << 0,
    // The assembly has ordinary methods, a file and no ReadyToRun code, so publishing could
    // precompile it.
    ASSEMBLY_PRECOMPILABLE = 1 << 1,
    ASSEMBLY_CODE_UNUSED = 1 << 2, // it has ReadyToRun code, which the runtime does not use
};

struct reducer assemblies_reducer(struct cost_table *assemblies);
// Adds a cost to the row of the image, which may be NULL. Returns false when memory runs out.
bool assemblies_charge(struct cost_table *assemblies, const struct record_image *image,
                       uint64_t kind, struct cost cost);
