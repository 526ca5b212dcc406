// The set of facts that a user has accepted. docs/audit-files.md has the file's format.
#pragma once

#include "analysis/audit/audit_fact.h"
#include "base/error.h"

// A site is known by its method, module and generator together.
enum baseline_match {
    BASELINE_NEW_SITE,
    BASELINE_NEW_FACT, // at a known site
    BASELINE_KNOWN,
};

struct baseline;

// An empty one. NULL when memory runs out.
struct baseline *baseline_new(void);
// NULL on failure.
struct baseline *baseline_load(const char *path, struct error *error);
void baseline_free(struct baseline *baseline);

// The case of ASCII letters does not count.
enum baseline_match baseline_has(const struct baseline *baseline, const struct audit_fact *fact);
// Copies the fact, and makes its site known. False when memory runs out.
bool baseline_add(struct baseline *baseline, const struct audit_fact *fact);

// Replaces the file in one step, or leaves it as it was.
bool baseline_save(const struct baseline *baseline, const char *path, struct error *error);
