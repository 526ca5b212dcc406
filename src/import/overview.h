// What a first reading of a trace finds out. The names of most code come only at the trace's end,
// so they must be known before its stacks are read.
#pragma once

#include "base/arena.h"
#include "import/events.h"

// The machine code of a method with metadata.
struct code_range {
    uint64_t start, size;
    uint64_t ticks; // when it was compiled; 0 if only the rundown lists it
    uint64_t method, module;
    uint32_t token;
    bool is_later_tier;
    struct span name;
    struct span il_map; // so many 32-bit IL offsets, then their native offsets
};

// Set `pid`, or leave it 0 for the first process, and zero the rest.
struct overview {
    uint64_t pid;
    bool has_chosen;
    uint64_t other_pid; // of another .NET process, if `pid` was not given
    uint64_t counts[EVENT_KINDS];
    uint64_t last_ticks;
    bool has_launch; // the trace began before the runtime loaded its first assembly
    bool has_stacks;
    struct buffer runtime, command, processor;
    struct buffer ranges;         // of struct code_range
    struct buffer modules;        // the payloads of the rundown's modules, each with its length
    struct map loaded_modules;    // a set
    struct map collectible;       // a set of assemblies
    struct map newest_range;      // by method: its index
    struct code_range listed_map; // a rundown gives a map just before its method
    struct arena arena;
    struct buffer text;
};

// A nettrace_visitor, which fails only for lack of memory.
bool overview_take(void *overview, const struct nettrace_event *event);
// Call this after the last event, and before overview_code_at.
void overview_finish(struct overview *overview);
void overview_free(struct overview *overview);

// The code that lay at the address at that time, or NULL.
const struct code_range *overview_code_at(const struct overview *overview, uint64_t address,
                                          uint64_t ticks);
// The IL offset of the call that returns to `address`, or IL_OFFSET_UNKNOWN.
uint32_t code_range_il_offset(const struct code_range *range, uint64_t address);
