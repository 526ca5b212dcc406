// Adds code to a method's body, for hooks and probes, and adjusts its branches and clauses to
// match. It only borrows the body and the additions, and may run on any thread.
#pragma once

#include "cil/body.h"

// Code that runs just before the instruction at `offset`, also when that is branched to.
struct il_insertion {
    uint32_t offset;
    struct span code;
};

#define IL_NO_RESULT UINT32_MAX

struct il_additions {
    struct span prologue;
    // Runs in place of each `ret`, with the return value on the stack, and leaves it there.
    struct span epilogue;
    // If this is not empty, the body becomes a protected region with this code as its fault
    // handler. The epilogue then runs on an empty stack, while the return value waits in
    // `result_local`.
    struct span on_exception;
    // The "rare parts": code that seldom runs. If one is not empty, then the prologue, or the
    // epilogue of a protected body, must leave a value on the stack, and the part runs unless that
    // value is 0. It is written as a finally handler, because there the JIT calls native code
    // through a stub. Anywhere else, such a call would enlarge the method's frame on every call.
    struct span after_prologue, after_epilogue;
    uint32_t result_local;                 // IL_NO_RESULT if the method returns nothing
    const struct il_insertion *insertions; // sorted by offset
    size_t insertion_count;
    uint32_t extra_stack;
    uint32_t locals_token; // replaces the body's own, unless 0
    // The method's own token, or 0. An explicit tail call to it is added where it is never reached,
    // which makes the JIT skip tier 0 and optimise the method at once. il_check rejects the result.
    uint32_t optimised_as;
    // Set this too if the method returns a task and is not runtime-async. The runtime may compile
    // an async version of it from the same IL, and ignores tail calls there. So a loop with a
    // `localloc` is added as well, never reached, which tier 0 cannot compile either.
    bool may_get_async_version;
};

// Maps an old offset to a new one, in the layout that the runtime takes. With this map, stack
// traces keep their line numbers.
struct il_move {
    uint32_t old_offset;
    uint32_t new_offset;
    int32_t is_exact;
};

// Appends the whole new body. It fails on IL that does not decode or that branches to no
// instruction, and on an epilogue or handler for a method that leaves by a tail call. `map`, unless
// NULL, gets a struct il_move for each of the old instructions.
bool il_rewrite(const struct method_body *body, const struct il_additions *additions,
                struct buffer *out, struct buffer *map);

// Whether the code has a `tail.` or a `jmp` anywhere.
bool il_has_tail_call(struct span code);
