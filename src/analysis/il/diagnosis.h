// Why the JIT rejected a method's IL.
#pragma once

#include "record/records.h"

struct diagnosis {
    bool found; // without it, `offset` is 0 and `rule` is NULL
    uint32_t offset;
    const char *rule;  // a name from docs/invalid-il.md
    char message[256]; // never empty, and holds no text from the recorded program
};

struct diagnosis diagnosis_of(const struct record_body *body);
