// Adds code to a method.
#pragma once

#include "cil/body.h"

struct il_additions {
    struct span prologue;
    // Runs in place of each `ret`, with the return value on the stack, and leaves it there.
    struct span epilogue;
    uint32_t extra_stack;
    uint32_t locals_token; // replaces the body's own, unless 0
};

// Appends the whole new body. Fails on IL that does not decode or that branches into nowhere, and
// on an epilogue for a method that leaves by a tail call.
bool il_rewrite(const struct method_body *body, const struct il_additions *additions,
                struct buffer *out);
