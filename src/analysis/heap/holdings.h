// Works out from one walk which path holds how much of what each creator made, and gives that as
// the contents of a HEAP_FILE. Nothing else of the heap is kept.
#pragma once

#include "analysis/heap/graph.h"
#include "base/map.h"

// What the next walk of the same process is compared with. Zeroed memory is no walk.
struct walk_history {
    uint64_t time_ns;
    uint64_t highest_ids[2]; // of methods and of modules
    struct map counts;       // by holder
};

// The graph must be of a whole walk, which then becomes the history. False when memory runs out.
bool holdings_encode(const struct heap_graph *graph, struct walk_history *history,
                     struct buffer *out);
void walk_history_free(struct walk_history *history);
