// An audit's violations as one audience may see them. They point into the audit and the policy.
#pragma once

#include "analysis/audit/audit_judge.h"
#include "view/audience.h"

struct violations {
    const struct audit_judge *judge;
    enum audience audience;
};

size_t violations_count(const struct violations *violations);
struct audit_violation violations_at(const struct violations *violations, size_t index);
