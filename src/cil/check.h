// Finds the rule of docs/invalid-il.md that a body breaks. It counts the values on the stack and
// does not follow their types.
#pragma once

#include "base/span.h"

enum il_token_kind {
    IL_TOKEN_UNKNOWN, // nothing is claimed about it
    IL_TOKEN_INVALID,
    IL_TOKEN_METHOD,
    IL_TOKEN_FIELD,
    IL_TOKEN_TYPE,
    IL_TOKEN_STRING,
    IL_TOKEN_SIGNATURE,
};

struct il_token {
    enum il_token_kind kind;
    bool effect_known; // the rest holds
    bool has_this;     // beyond the parameters
    bool returns_value;
    uint32_t parameters;
};

typedef struct il_token il_token_lookup(const void *context, uint32_t token);

// No rule that depends on a count is applied if it has this value.
#define IL_UNKNOWN UINT32_MAX

struct il_method {
    struct span code;
    struct span clauses; // of struct il_clause
    bool clauses_unknown;
    uint32_t max_stack;
    uint32_t arguments; // with `this`
    uint32_t locals;
    uint32_t results; // 1 if it returns a value, or 0
    il_token_lookup *lookup;
    const void *context;
};

enum il_verdict {
    IL_SOUND,
    IL_PARTLY_CHECKED, // no fault was found, but an unknown call hid the stack's depth
    IL_BROKEN,
    IL_UNCHECKED, // too large, or out of memory
};

struct il_fault {
    uint32_t offset;
    const char *rule;
    char message[200];
};

// For IL_BROKEN, `fault` is the one that most likely makes the JIT reject the method.
enum il_verdict il_check(const struct il_method *method, struct il_fault *fault);
