// Reads and writes the baseline file, which lists the facts that a user has accepted.
// docs/audit.md describes its format.
#pragma once

#include "analysis/audit/baseline_facts.h"
#include "base/error.h"

// The caller frees the result with baseline_free. Returns NULL on failure.
struct baseline *baseline_load(const char *path, struct error *error);
// Replaces the file in one step, or leaves it as it was.
bool baseline_save(const struct baseline *baseline, const char *path, struct error *error);
