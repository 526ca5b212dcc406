// A baseline in memory: the set of facts that a user has accepted. Facts that differ only in the
// case of ASCII letters are the same fact.
//
// A baseline owns copies of its facts. It has no lock.
#pragma once

#include "analysis/audit/audit_fact.h"
#include "base/arena.h"
#include "base/map.h"

struct baseline {
    struct arena arena;
    struct map facts; // struct audit_fact by hash; after a collision, under the next free odd key
};

// A site is identified by its method, module and generator together.
enum baseline_match {
    BASELINE_NEW_SITE,
    BASELINE_NEW_FACT, // the site is known, but this fact about it is not
    BASELINE_KNOWN,
};

// Returns an empty baseline, or NULL when memory runs out.
struct baseline *baseline_new(void);
void baseline_free(struct baseline *baseline);

enum baseline_match baseline_has(const struct baseline *baseline, const struct audit_fact *fact);
// Adds the fact, and also its site if that is new. Returns false when memory runs out.
bool baseline_add(struct baseline *baseline, const struct audit_fact *fact);

// Orders facts as the file lists them: by site, with each site's FACT_GENERATES first.
int baseline_compare(const struct audit_fact *a, const struct audit_fact *b);
