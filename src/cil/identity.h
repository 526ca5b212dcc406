// Hashes a body so that equal hashes mean the same code. Comparing raw IL would not do: a dynamic
// method's tokens are private to it, so calls to two different methods can be the same bytes.
//
// The arguments are only borrowed, and `meaning` is called on the calling thread.
#pragma once

#include "base/span.h"

struct il_identity {
    uint64_t body;
    uint64_t shape; // like `body`, but ignoring constants and string literals
};

// Returns a hash of what the token stands for.
typedef uint64_t token_meaning(const void *context, uint32_t token);

// `seed` is a hash of whatever else identifies the method, such as its signature and locals.
// Neither result is 0.
struct il_identity il_identify(struct span il, struct span clauses, uint64_t seed,
                               token_meaning *meaning, const void *context);
