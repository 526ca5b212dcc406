// What one creator has made. An account has a fixed size and no pointers, and accounts add up.
#pragma once

#include "record/population.h"
#include "record/records.h"
#include "record/sketch.h"

enum {
    CREATOR_PATTERN_SIZE = 96
};

// The compilation with the most of something.
struct extreme {
    uint64_t id;
    uint64_t amount;
};

// Zeroed memory is an empty account. Times and ids are those of the process.
struct creator_stats {
    // Every finished compilation of its methods, at any tier.
    uint64_t compilations;
    uint64_t jit_ns;
    uint64_t code_bytes;
    uint64_t freed_bytes;
    uint64_t failed;
    uint64_t by_first_use; // with COMPILED_CREATOR_IS_FIRST_USE

    struct population methods; // each counted once, when it first got code
    uint64_t loaded_methods;   // those of them that came in a finished assembly
    uint64_t hashed_methods;   // those of them that are in the sketches
    struct sketch bodies;
    struct sketch shapes;

    struct population modules;
    uint64_t permanent_modules;  // not collectible
    uint64_t module_names;       // each name sets one of the bits
    uint64_t newest_unloaded;    // a module's id
    uint64_t oldest_live_module; // of the collectible ones, as of ledger_settle

    uint64_t example; // a late compilation, which is the likeliest to live
    uint64_t first_failed;
    struct extreme slowest;
    struct extreme largest;

    uint64_t simultaneous; // compiled while another thread compiled the same body
    uint64_t latest_body;
    uint64_t latest_end_ns;

    bool has_other_patterns;
    char pattern[CREATOR_PATTERN_SIZE]; // terminated; a longer one is cut, and ends in "..."
};

// Adds the cost of a compilation, whatever became of it.
void creator_stats_charge(struct creator_stats *stats,
                          const struct record_compilation *compilation);
// Adds a method that got its first code, and ages from `epoch`.
void creator_stats_add_method(struct creator_stats *stats,
                              const struct record_compilation *compilation, uint64_t epoch);
void creator_stats_merge(struct creator_stats *sum, const struct creator_stats *part);

static inline uint64_t creator_stats_live_bytes(const struct creator_stats *stats)
{
    return stats->code_bytes > stats->freed_bytes ? stats->code_bytes - stats->freed_bytes : 0;
}
