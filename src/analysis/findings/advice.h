// What to do about a library's findings, as data: src/analysis/findings/advice.ini, which is built
// in, and any files of the user's. docs/findings.md has the format.
//
// The table is global, and lasts as long as the process. Only the main thread may use it.
#pragma once

#include "analysis/findings/kinds.h"
#include "analysis/source/origin.h"
#include "base/error.h"

struct advice {
    struct span title;
    struct span library, call; // globs; an empty `call` matches any
    unsigned kinds;            // the KIND_BIT of each that it is for, or 0 for all
    uint64_t bytes_each;       // that one of its assemblies keeps, or 0
    struct span text;
};

// Adds a file's entries, which win over all that came before.
bool advice_load(const char *path, struct error *error);
// NULL if no entry matches. FINDING_NONE matches every kind.
const struct advice *advice_find(const struct origin *origin, enum finding_kind kind);
