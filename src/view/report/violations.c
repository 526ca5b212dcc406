#include "view/report/violations.h"

#include "view/withholding.h"

size_t violations_count(const struct violations *violations)
{
    return audit_violation_count(violations->judge);
}

// No string literal reaches a violation, but the name of a regex's method may end in its pattern.
struct audit_violation violations_at(const struct violations *violations, size_t index)
{
    struct audit_violation violation = audit_violations(violations->judge)[index];
    violation.method = visible_name(violation.method, violations->audience);
    violation.detail = visible_name(violation.detail, violations->audience);
    return violation;
}
