// Words the way from a root to an object, as in "static Shop.Cache > Dictionary._entries > Func".
// All the members of one collection get the same path, because arrays and repeated steps are left
// out.
//
// The struct owns its paths, and borrows the graph and its reach. It is for one thread.
#pragma once

#include "analysis/heap/reach.h"
#include "base/arena.h"
#include "base/map.h"

struct heap_path {
    const struct heap_path *before; // NULL for a root
    uint64_t hash;                  // of all its words, so it is the same in the next walk
    uint32_t length;
    bool is_static;
    const struct graph_class *class; // of the first object that was seen to take the step
    struct span type, field; // a root has only the first, which may be a static field's name
};

// Set `graph` and `reach`, and zero the rest.
struct heap_paths {
    const struct heap_graph *graph;
    const struct reach *reach;
    struct map by_node, by_hash, static_names;
    struct buffer stack;
    struct arena arena;
};

// The node must be reachable. NULL when memory runs out.
const struct heap_path *heap_path_to(struct heap_paths *paths, heap_node node);
void heap_paths_free(struct heap_paths *paths);

// Appends the steps after the root, each with its length in front, and returns the root. The last
// step is the object that the program itself knows, such as the delegate.
const struct heap_path *heap_path_append(const struct heap_path *path, struct buffer *out);
