// What one creator has made. A creator is the stack that constructed a dynamic method, or that made
// or loaded a module.
//
// The stats have a fixed size and hold no pointers, so they can be copied, and those of several
// creators can be added up. They are not thread-safe.
#pragma once

#include "record/population.h"
#include "record/records.h"
#include "record/sketch.h"

enum {
    CREATOR_PATTERN_SIZE = 96
};

// The compilation that has the most of something, such as time or code, and how much that is.
struct extreme {
    uint64_t id;
    uint64_t amount;
};

// Zeroed memory is empty stats. Times and ids are the process's own, not the recording's.
struct creator_stats {
    // These cover every finished compilation of the creator's methods, at any tier.
    uint64_t compilations;
    uint64_t jit_ns;
    uint64_t code_bytes;
    uint64_t freed_bytes;
    uint64_t failed;
    uint64_t by_first_use; // with COMPILED_CREATOR_IS_FIRST_USE

    struct population methods; // each counted once, when it first got code
    uint64_t loaded_methods;   // methods that came from a finished assembly, not emitted
    uint64_t hashed_methods;   // methods that are in the two sketches
    struct sketch bodies;
    struct sketch shapes;

    struct population modules;
    uint64_t permanent_modules;  // not collectible
    uint64_t module_names;       // a bit set, in which the hash of each name sets one bit
    uint64_t newest_unloaded;    // a module's id
    uint64_t oldest_live_module; // of the collectible ones, as of ledger_settle
    uint64_t loaded_bytes;       // of all the modules that came from bytes
    struct population types;     // emitted into modules that cannot unload
    uint64_t created_types;      // finished in any module
    uint64_t emit_ns;            // the processor time that those took

    uint64_t first_method; // the id of the first that was counted; 0 if unknown
    uint64_t example;      // the id of a late compilation, whose code most likely still lives
    uint64_t first_failed;
    struct extreme slowest;
    struct extreme largest;

    uint64_t simultaneous; // methods compiled while another thread compiled the same body
    uint64_t latest_body;
    uint64_t latest_end_ns;

    bool has_other_patterns;
    // The first regex pattern, with a terminator. One that is too long is cut, and ends in "...".
    char pattern[CREATOR_PATTERN_SIZE];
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

// Neither count is whole: one lacks collectible types, and the other those that were not finished.
static inline uint64_t creator_stats_types(const struct creator_stats *stats)
{
    return stats->types.made > stats->created_types ? stats->types.made : stats->created_types;
}
