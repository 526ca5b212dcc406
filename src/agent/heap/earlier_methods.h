// The dynamic methods from before an attach that a walk has met. They are copied in the pause, and
// recorded after it. One thread at a time may use them.
#pragma once

#include "agent/runtime/naming.h"
#include "base/arena.h"
#include "base/map.h"
#include "record/records.h"

// Zeroed memory is empty.
struct earlier_methods {
    struct earlier_entry *first, *last;
    struct map bodies;
    struct arena arena;
    size_t bytes;
    bool is_cut_short;
};

// Of the body, only the hash and the IL are needed.
void earlier_methods_add(struct earlier_methods *methods, function_id function,
                         const struct dynamic_function *described, struct clr_code_range code,
                         struct record_body body);
// Names their signatures, whose types must have been kept from unloading since the pause.
void earlier_methods_name(struct earlier_methods *methods);
// Writes their rows, which waits for the disk. `is_whole` says that the walk saw the whole heap.
void earlier_methods_record(const struct earlier_methods *methods, bool is_whole);
// Whether a walk in this session has listed them all.
bool earlier_methods_are_listed(void);
void earlier_methods_free(struct earlier_methods *methods);
