// The contents of a method that has been compiled, or has failed to: IL, tokens, locals, clauses
// and machine code.
//
// A body points into its active JIT and into the runtime's memory, so write and free it before that
// compilation is finished. It is for one thread.
#pragma once

#include "agent/jit/active_jit.h"
#include "agent/jit/tokens.h"

struct body {
    struct record record;
    uint64_t shape;
    struct token_list tokens;
    struct buffer locals, clauses, call_targets, descriptions;
    struct buffer il_without_numbers; // of a regex, under --no-strings
};

// Fills in everything but the machine code. False if not even the IL is known. Free the body in
// either case.
bool body_describe(struct body *body, const struct active_jit *jit);
// The same for the IL alone. It calls nothing in the runtime, so it is safe under a lock and on any
// thread.
bool body_describe_il_only(struct body *body, const struct active_jit *jit);
// These add the costly parts, which are needed only for a body that the segment does not have yet.
void body_add_descriptions(struct body *body, const struct active_jit *jit);
void body_add_code(struct body *body, const struct active_jit *jit);
void body_free(struct body *body);
