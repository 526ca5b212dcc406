// What is known of a creator beyond its ledger: from rows that the size cap may drop, from a walk
// of the heap, and from the table of advice. The clues of several creators add up. They are plain
// values, which borrow their texts.
#pragma once

#include "record/ledger.h"

// What the latest walk of the heap found alive.
struct held {
    uint64_t count;   // made during the recording
    uint64_t earlier; // made before it
    uint64_t bodies;
    uint64_t oldest;
    uint64_t retained_bytes;
    // Since the walk before: how many of them came, and their share of the holders' net gain.
    double added, gained;
    const struct record_holder *chief; // the holder with the most of them, or NULL
};

// Zeroed memory is no clues.
struct clues {
    uint64_t oldest_live, newest; // ids of dynamic methods, or 0
    // Its kin (record/kin.h) from before an attach: those of the same size that still live, and
    // those that were in use when the attach began and have been freed since.
    double earlier_live, earlier_evicted;
    uint64_t told_contexts; // were told to unload, had the time, and did not
    uint64_t told_age;      // the full collections that the first of them has outlived
    uint64_t told_module;   // the oldest of their modules
    uint64_t bytes_each;    // what one assembly of its library is known to keep, or 0
    bool is_library_call;   // the program calls a library, which generates the code
    struct held methods, modules;
};

// What holds for all the creators of one process.
struct circumstances {
    struct ledger_clock clock;
    bool is_attached;
    struct record_walk walk; // its `time_ns` is 0 if there was none
};

void clues_merge(struct clues *sum, const struct clues *part);
// Nothing can be freed while the finalizer thread is stuck, so survivors prove nothing.
bool circumstances_are_stuck(const struct circumstances *around);
