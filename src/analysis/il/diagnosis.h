// Explains why the JIT rejected a method, by checking its recorded IL against the rules of
// ECMA-335.
//
// The result is a plain value, and keeps no pointer into the body.
#pragma once

#include "record/records.h"

struct diagnosis {
    bool found; // a broken rule was found; if not, `offset` is 0 and `rule` is NULL
    uint32_t offset;
    const char *rule;  // a name from docs/invalid-il.md
    char message[256]; // never empty, and holds no text from the recorded program
};

struct diagnosis diagnosis_of(const struct record_body *body);
