// A reducer that sums the costs of generated methods by family, into the caller's cost table.
// Generated methods are dynamic methods, stubs and the methods of emitted assemblies. A family is a
// name with each run of digits replaced by '*', so that lambda_method1 and lambda_method2 are one.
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
