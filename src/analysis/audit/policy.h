// A user's rules for generated code, read from an INI file. docs/audit.md describes the
// format.
//
// A policy owns its rules and their texts, and does not change once it is loaded. Load policies on
// one thread only, because loading sets a global of the INI parser.
#pragma once

#include "analysis/audit/policy_rules.h"
#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

struct policy {
    struct arena arena;
    struct policy_rule *rules; // in the file's order
    struct buffer notes; // a sentence on each pattern that can never match, each ended by a zero
};

// The caller frees the result with policy_free. Returns NULL on failure.
struct policy *policy_load(const char *path, struct error *error);
void policy_free(struct policy *policy);

// A deny outranks an allow, wherever it stands in the file. Unless the verdict is POLICY_NONE,
// `reason` is set to the reason of the deciding rule, which lasts as long as the policy. A NULL
// policy has no rules.
enum policy_verdict policy_judge(const struct policy *policy, const struct audit_fact *fact,
                                 struct span *reason);
