// Measures IL as the JIT does before it decides whether and how to optimise a method. Any thread
// may call this.
#pragma once

#include "base/span.h"

#include <stdbool.h>

struct il_measures {
    size_t instructions;
    size_t variable_uses; // of arguments and locals
    size_t blocks;        // may be too low: those that only exception clauses begin are left out
    bool has_loop, has_loop_in_handler, has_stackalloc, has_tail_call;
};

// `clauses` holds each struct il_clause.
struct il_measures il_measure(struct span il, struct span clauses);
