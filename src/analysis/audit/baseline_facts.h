// A baseline in memory, and what its reader and its writer agree on.
#pragma once

#include "analysis/audit/baseline.h"
#include "base/arena.h"
#include "base/map.h"

#define BASELINE_HEADER "jitledger-baseline"
#define BASELINE_VERSION "1"
#define BASELINE_NO_HASH "unknown"

enum {
    BASELINE_MAX_MIB = 64
};

struct baseline {
    struct arena arena;
    struct map facts; // by hash; one that collides takes the next free key
};

// The word that starts each kind's line.
extern const char *const baseline_words[FACT_KIND_COUNT];

// The order of the file, without regard to letter case. A site's FACT_GENERATES comes first.
int baseline_compare(const struct audit_fact *a, const struct audit_fact *b);
