// A user's rules for generated code, from an INI file. docs/audit-files.md has the format.
#pragma once

#include "analysis/audit/audit_fact.h"
#include "base/buffer.h"
#include "base/error.h"

enum policy_verdict {
    POLICY_NONE,
    POLICY_ALLOW,
    POLICY_DENY,
};

struct policy;

// NULL on failure.
struct policy *policy_load(const char *path, struct error *error);
void policy_free(struct policy *policy);

// A deny outranks an allow wherever it stands. Unless the verdict is POLICY_NONE, `reason` gets the
// deciding rule's, which lasts as long as the policy. A NULL policy has no rules.
enum policy_verdict policy_judge(const struct policy *policy, const struct audit_fact *fact,
                                 struct span *reason);
