// What a set of compilations cost, and the rules for which compilations count. These functions keep
// no state, and any thread may call them.
#pragma once

#include "record/records.h"

struct cost {
    uint64_t compilations;
    uint64_t jit_ns;
    uint64_t blocking_ns; // the part of `jit_ns` that an application thread waited for
    uint64_t code_bytes;
};

static inline bool compilation_is_timed(const struct record_compilation *compilation)
{
    return compilation->status != STATUS_UNFINISHED && !(compilation->flags & COMPILED_UNTIMED);
}

// Whether it is a method of the program's own files. One that has a creator is charged to that.
static inline bool compilation_is_plain(const struct record_compilation *compilation)
{
    return compilation->kind == KIND_METHOD && compilation->origin != ORIGIN_AGENT &&
           !compilation->shape && !compilation->creator;
}

static inline struct cost cost_of(const struct record_compilation *compilation)
{
    uint64_t jit_ns = compilation_is_timed(compilation) ? compilation->jit_ns : 0;
    return (struct cost){
        .compilations = 1,
        .jit_ns = jit_ns,
        .blocking_ns = compilation->flags & COMPILED_IN_BACKGROUND ? 0 : jit_ns,
        .code_bytes = compilation->code_bytes,
    };
}

static inline void cost_add(struct cost *sum, struct cost part)
{
    sum->compilations += part.compilations;
    sum->jit_ns += part.jit_ns;
    sum->blocking_ns += part.blocking_ns;
    sum->code_bytes += part.code_bytes;
}
