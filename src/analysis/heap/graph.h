// The objects of one walk and the references between them, read from the agent's stream
// (record/walk_stream.h), which is not trusted.
//
// A graph owns its arrays, and its texts point into the stream. It is for one thread.
#pragma once

#include "base/buffer.h"
#include "record/walk_stream.h"

// Objects are numbered from 1, by address. Number 0 stands for no object, and above all roots.
typedef uint32_t heap_node;

struct graph_class {
    enum walk_role role;
    struct span name;
    struct span fields; // as in the stream
};

struct graph_target {
    struct walk_target facts;
    heap_node node;
};

// An element of a pinned array, where the runtime keeps static fields.
struct graph_slot {
    uint64_t address;
    heap_node value;
    struct span name; // of the field, if that is known
};

// Zeroed memory is empty.
struct heap_graph {
    struct walk_end end;
    size_t count; // of nodes, with number 0
    uint32_t *words, *class_numbers;
    uint32_t *first_edge; // one more than there are nodes
    heap_node *edges;
    uint16_t *offsets; // of each edge's slot, in words
    struct buffer classes, targets, slots;
};

enum graph_reading {
    GRAPH_READ, // its `end` says whether there is more to it
    GRAPH_MALFORMED,
    GRAPH_OUT_OF_MEMORY
};

// Free the graph in any case.
enum graph_reading heap_graph_read(struct heap_graph *graph, struct span stream);
void heap_graph_free(struct heap_graph *graph);

static inline const struct graph_class *heap_graph_class(const struct heap_graph *graph,
                                                         heap_node node)
{
    return (const struct graph_class *)graph->classes.data + graph->class_numbers[node];
}

// The name of the field that holds the slot at that offset, or an empty one.
struct span graph_class_field(const struct graph_class *class, uint64_t offset);
