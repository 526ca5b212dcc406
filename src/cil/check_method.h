// How a method is described to the IL checker, and how the checker describes a fault. The spans and
// the context stay the caller's.
#pragma once

#include "base/span.h"

enum il_token_kind {
    IL_TOKEN_UNKNOWN, // the caller cannot tell, so no rule is applied to the token
    IL_TOKEN_INVALID,
    IL_TOKEN_METHOD,
    IL_TOKEN_FIELD,
    IL_TOKEN_TYPE,
    IL_TOKEN_STRING,
    IL_TOKEN_SIGNATURE,
};

struct il_token {
    enum il_token_kind kind;
    bool effect_known; // the three fields below are valid
    bool has_this;     // it takes `this`, which `parameters` does not count
    bool returns_value;
    uint32_t parameters;
};

typedef struct il_token il_token_lookup(const void *context, uint32_t token);

// A count in struct il_method may have this value. No rule that depends on that count is then
// applied.
#define IL_UNKNOWN UINT32_MAX

struct il_method {
    struct span code;
    struct span clauses; // an array of struct il_clause
    bool clauses_unknown;
    uint32_t max_stack;
    uint32_t arguments; // with `this`
    uint32_t locals;
    uint32_t results; // 1 if it returns a value, or 0
    il_token_lookup *lookup;
    const void *context;
};

struct il_fault {
    uint32_t offset;
    const char *rule;
    bool is_harmless;  // the JIT makes the code do what was meant
    char message[400]; // that of a fault of types names types, and so is not yet escaped
};
