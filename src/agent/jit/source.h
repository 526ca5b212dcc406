// What the hooks learn about a dynamic method that the runtime's callbacks do not tell.
#pragma once

#include "agent/journal/definition.h"
#include "base/map.h"
#include "clr/info.h"

// One token that the JIT asked about. With nothing set, it stood for nothing.
struct resolution {
    uint32_t token;
    class_id type;
    function_id method;
    uintptr_t field;
    bool is_string, is_signature;
    size_t data_offset, data_size; // of either, in the source's `data`
};

struct source {
    uint32_t object_hash;
    size_t il_size;
    uint32_t max_stack;
    struct buffer locals; // a signature
    struct buffer clauses;
    struct buffer resolutions;
    struct map by_token; // the index in `resolutions`, plus 1
    struct buffer data;
    uint32_t token_in_question;
    bool is_incomplete; // memory ran out
    struct definition *creator;
    struct buffer pattern;
    uint8_t storage[2][128];
};

struct source *source_new(void);
void source_free(struct source *source);

// Adds an empty one if the token is new. NULL when memory runs out.
struct resolution *source_resolution(struct source *source, uint32_t token);

// The runtime reads a method's contents only once, however often the JIT rejects it. So a failed
// method's source is kept, until it is taken for the next attempt or the method is freed.
void source_keep(function_id function, struct source *source);
struct source *source_take(function_id function);
