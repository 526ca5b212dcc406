// Tells whether two bodies are the same code. Raw IL does not: a dynamic method's tokens are
// private to it, so calls to two different methods can be the same bytes.
#pragma once

#include "base/span.h"

struct il_identity {
    uint64_t body;
    uint64_t shape; // blind to constants and string literals
};

// A hash of what the token stands for.
typedef uint64_t token_meaning(const void *context, uint32_t token);

// `seed` covers whatever else makes the method what it is. Neither result is 0.
struct il_identity il_identify(struct span il, struct span clauses, uint64_t seed,
                               token_meaning *meaning, const void *context);
