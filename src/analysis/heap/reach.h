// Infers a heap's roots, which a walk does not tell, and finds the shortest path from one to each
// object. Static fields come first. What they do not reach is held by a stack or a handle, so its
// root is an object that nothing outside its own cycle refers to.
//
// The struct owns its arrays. It is for one thread.
#pragma once

#include "analysis/heap/graph.h"

// Zeroed memory is empty. The arrays are by node.
struct reach {
    heap_node *parent;   // 0 for a root
    uint32_t *depth;     // 1 for a root, and 0 for what only waits for a finalizer
    struct buffer roots; // heap_node
    // Who refers to each node.
    uint32_t *first_referrer; // one more than there are nodes
    heap_node *referrers;
};

// False when memory runs out. Free it in either case.
bool reach_find(struct reach *reach, const struct heap_graph *graph);
void reach_free(struct reach *reach);

// Visits depth first what `start` leads to, without recursion.
struct descent {
    const struct heap_graph *graph;
    // Returns whether to go into `node`, which must be true only once for each.
    bool (*enter)(void *context, heap_node node, heap_node from);
    void (*leave)(void *context, heap_node node); // may be NULL
    void *context;
    struct buffer stack; // the caller frees it, and checks it for failure
};

void descend(struct descent *descent, heap_node start);
