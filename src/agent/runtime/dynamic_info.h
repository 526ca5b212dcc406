// What the hooks learn about a dynamic method that the runtime's callbacks do not tell: its locals,
// its clauses, what its tokens stand for, and who made it.
//
// An info has one owner at a time: first the compiling thread, then its active JIT, and after a
// failure the table of kept ones. Only that table is shared between threads.
#pragma once

#include "agent/core/thread.h"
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
    bool is_answered;              // the JIT asks about a token more than once
    size_t data_offset, data_size; // of either, in the info's `data`
};

// How far jit/early_check.c has come with a method.
struct early_check {
    bool is_wanted;
    size_t tokens, resolved;
};

struct dynamic_info {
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
    struct early_check early;
    struct definition *creator;
    struct buffer pattern;
    uint8_t storage[2][128];
};

struct dynamic_info *dynamic_info_new(void);
void dynamic_info_free(struct dynamic_info *info);

// Finds the token's resolution, or adds an empty one. NULL when memory runs out.
struct resolution *dynamic_info_resolution(struct dynamic_info *info, uint32_t token);

// Whether one of its tokens stands for that function. `info` may be NULL.
bool dynamic_info_refers_to(const struct dynamic_info *info, function_id function);

// The runtime reads a method's contents only once, however often the JIT rejects it. So a failed
// method's info is kept for the next attempt, or until the method is freed. The first call takes
// the info over, and the second hands it back, or returns NULL.
void dynamic_info_keep(function_id function, struct dynamic_info *info);
struct dynamic_info *dynamic_info_take(function_id function);

// Adds the thread part that the next function needs.
void dynamic_info_init(void);
// Where the hooks leave the info of the method that this thread is about to compile. The thread
// owns it until the Started callback takes it out.
struct dynamic_info **dynamic_info_next(const struct thread *thread);
