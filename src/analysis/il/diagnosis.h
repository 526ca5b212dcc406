// Explains what is wrong with a method, by checking its recorded IL against the rules of ECMA-335.
//
// The result is a plain value, and keeps no pointer into the body.
#pragma once

#include "record/records.h"

struct diagnosis {
    bool found;       // a broken rule was found; if not, `offset` is 0 and `rule` is NULL
    bool is_harmless; // the JIT makes the code do what was meant
    uint32_t offset;
    const char *rule;  // a name from docs/invalid-il.md
    char message[400]; // it may name the program's types, and is not yet escaped
};

// For a method that the JIT rejected. The message is never empty.
struct diagnosis diagnosis_of(const struct record_body *body);
// For one that it compiled, where only a fault of types can remain.
struct diagnosis diagnosis_of_accepted(const struct record_body *body);
// Methods share a body, but a dynamic one may be allowed what the others are not.
bool diagnosis_applies(const struct diagnosis *diagnosis,
                       const struct record_compilation *compiled);
