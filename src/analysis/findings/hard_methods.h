// Notes the methods that the JIT found hard: those that took long to compile, and those that it did
// not optimise as well as it can. Generated ones are gathered by creator, the rest by method.
#pragma once

#include "base/arena.h"
#include "base/clock.h"
#include "base/map.h"
#include "record/cost.h"

#define LONG_COMPILATION_NS (100 * NS_PER_MS)

// The worst of some methods. `count` is 0 if there are none.
struct hard_method {
    uint64_t count;
    uint64_t sum_ns; // of compiling them all
    uint64_t id, start_ns, jit_ns, il_bytes;
    uint64_t memory_bytes; // by how much the process grew meanwhile, as far as samples show
    enum hindrance hindrance;
    bool is_unfinished, is_in_background;
    struct span name;
};

struct hardship {
    uint64_t creator; // if this is 0, the next two name a method of a file
    uint64_t image, token;
    struct hard_method slow, unoptimized;
};

// Zeroed memory is empty. It owns the names.
struct hard_methods {
    struct map hardships; // for hard_methods_of and hard_methods_next
    struct arena arena;
    struct record_memory samples[128]; // the latest, in a ring
    size_t sample_count;
};

void hard_methods_free(struct hard_methods *hard);
// Takes any record. `now_ns` is how far the process's records reach. False when memory runs out.
bool hard_methods_apply(struct hard_methods *hard, const struct record *record, uint64_t now_ns);

// NULL if that creator has none.
const struct hardship *hard_methods_of(const struct hard_methods *hard, uint64_t creator);
// Iterates in no particular order. Start with `*slot` NULL.
const struct hardship *hard_methods_next(const struct hard_methods *hard,
                                         const struct map_slot **slot);
void hard_method_merge(struct hard_method *sum, const struct hard_method *part);

// Whether they are worth a finding. `jit_ns` is the time of all that their site compiled.
bool hard_method_is_slow(const struct hard_method *slow, uint64_t jit_ns);
bool hard_method_is_hindered(const struct hard_method *unoptimized, uint64_t now_ns);

// Nearly all compilations are neither, which this tells without a call.
static inline bool compilation_may_be_hard(const struct record_compilation *compilation)
{
    return compilation->hindrance || compilation->jit_ns >= LONG_COMPILATION_NS ||
           compilation->status == STATUS_UNFINISHED || compilation->tier == TIER_1;
}
