// An object dominates another if every path from a root to that one passes through it, so that
// letting go of the first frees the second.
//
// The struct owns its arrays. It is for one thread.
#pragma once

#include "analysis/heap/reach.h"

// Zeroed memory is empty. A rank is a reachable node's place in a depth-first order, from 1. A
// dominator's is lower than the ranks of what it dominates.
struct dominators {
    size_t count;      // of ranks, with 0 for what is above all roots
    uint32_t *ranks;   // by node; 0 if unreachable
    heap_node *nodes;  // by rank
    uint32_t *nearest; // by rank: the rank of the nearest dominator
};

// False when memory runs out. Free it in either case.
bool dominators_find(struct dominators *dominators, const struct heap_graph *graph,
                     const struct reach *reach);
void dominators_free(struct dominators *dominators);
