// Weighs what a collection keeps alive for the sake of some of its members. Each object's bytes are
// shared evenly among the targets (graph.h) that the nearest of its dominators with any dominates.
//
// The struct owns its arrays, and borrows the reach. It is for one thread.
#pragma once

#include "analysis/heap/dominators.h"

// Zeroed memory is empty. The arrays are by rank.
struct retention {
    const struct reach *reach;
    struct dominators dominators;
    uint64_t *own_words; // with those of all that it dominates without a target between
    uint32_t *targets;   // that it dominates
    uint32_t *chosen;    // how many of those are being weighed
    struct buffer visited;
    uint64_t steps_left; // so that many groups down a long chain do not take quadratic time
};

// False when memory runs out. Free it in either case.
bool retention_open(struct retention *retention, const struct heap_graph *graph,
                    const struct reach *reach);
void retention_free(struct retention *retention);

// The depth (reach.h) of the collection that holds these reachable nodes.
uint32_t retention_collection_depth(struct retention *retention, const struct heap_graph *graph,
                                    const heap_node *nodes, size_t count);
// The bytes that these reachable targets account for, from that depth down.
uint64_t retention_bytes(struct retention *retention, const heap_node *nodes, size_t count,
                         uint32_t depth);
