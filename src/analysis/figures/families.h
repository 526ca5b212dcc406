// Costs of generated methods (dynamic methods, stubs and those of emitted assemblies), by name
// with each run of digits folded to '*'.
#pragma once

#include "analysis/common/cost_table.h"
#include "analysis/read/pass.h"

enum {
    MOST_FAMILIES = 16384,
    LONGEST_FAMILY_NAME = 512
};

// The row for the families that came after the table was full.
#define OTHER_FAMILIES "(other families)"

struct reducer families_reducer(struct cost_table *families);
