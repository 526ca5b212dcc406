// Costs by assembly name. Compilations of no known assembly have the empty name.
#pragma once

#include "analysis/common/cost_table.h"
#include "analysis/read/pass.h"

enum assembly_mark {
    ASSEMBLY_READY_TO_RUN = 1 << 0,
    // It has ordinary methods, a file and no ReadyToRun code: publishing could precompile it.
    ASSEMBLY_PRECOMPILABLE = 1 << 1,
};

struct reducer assemblies_reducer(struct cost_table *assemblies);
// `image` may be NULL. False when memory runs out.
bool assemblies_charge(struct cost_table *assemblies, const struct record_image *image,
                       uint64_t kind, struct cost cost);
