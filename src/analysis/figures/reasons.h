// Sums the costs of ordinary methods by why they were compiled, and under each reason by assembly.
// Methods of generated modules are left out, since they are charged to their sites.
#pragma once

#include "analysis/figures/assemblies.h"

struct reason_sum {
    struct cost cost;
    struct cost_table assemblies;
};

// Zeroed memory is empty.
struct reasons {
    struct reason_sum sums[WHY_COUNT];
};

struct reducer reasons_reducer(struct reasons *reasons);
void reasons_free(struct reasons *reasons);
// Puts the assemblies of each reason in order of falling JIT time.
void reasons_sort(struct reasons *reasons);
// Lists the known reasons that occur, by falling blocking time, and returns their number. There
// are none after an attach, or in a recording of the first release.
size_t reasons_rank(const struct reasons *reasons, enum compilation_reason order[WHY_COUNT]);
