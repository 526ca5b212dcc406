#include "analysis/policy.h"

#include "analysis/policy_rules.h"
#include "analysis/text_file.h"
#include "base/glob.h"

#include <stdlib.h>

void policy_free(struct policy *policy)
{
    if (policy)
        arena_free(&policy->arena);
    free(policy);
}

struct span policy_module_name(struct span module)
{
    size_t suffix = strlen(".dll");
    if (module.size > suffix &&
        text_is_word((struct span){module.data + module.size - suffix, suffix}, ".dll"))
        module.size -= suffix;
    return module;
}

static bool matches_any(const struct policy_pattern *pattern, struct span name)
{
    for (; pattern; pattern = pattern->next) {
        struct glob glob = glob_begin(pattern->glob);
        glob_feed(&glob, name);
        if (glob_has_matched(&glob))
            return true;
    }
    return false;
}

// A method's name covers all its overloads, even one that the audit tells apart.
static struct span without_overload(struct span callee)
{
    size_t suffix = strlen("(string)");
    if (callee.size > suffix &&
        span_is((struct span){callee.data + callee.size - suffix, suffix}, "(string)"))
        callee.size -= suffix;
    return callee;
}

static bool key_matches(enum policy_key key, const struct policy_pattern *patterns,
                        const struct audit_fact *fact)
{
    switch (key) {
    case KEY_SITE:
        return matches_any(patterns, fact->site);
    case KEY_GENERATOR:
        return matches_any(patterns, fact->generator);
    case KEY_CALLEE:
        return (fact->kind == FACT_CALLS || fact->kind == FACT_NATIVE) &&
               (matches_any(patterns, fact->subject) ||
                matches_any(patterns, without_overload(fact->subject)));
    case KEY_MODULE:
        return matches_any(patterns, policy_module_name(fact->module));
    default:
        return fact->kind == FACT_BYTES && matches_any(patterns, fact->sha256);
    }
}

static bool rule_applies(const struct policy_rule *rule, const struct audit_fact *fact)
{
    for (enum policy_key key = 0; key < POLICY_KEY_COUNT; key++)
        if (rule->patterns[key] && !key_matches(key, rule->patterns[key], fact))
            return false;
    return true;
}

enum policy_verdict policy_judge(const struct policy *policy, const struct audit_fact *fact,
                                 struct span *reason)
{
    enum policy_verdict verdict = POLICY_NONE;
    for (const struct policy_rule *rule = policy ? policy->rules : NULL; rule; rule = rule->next) {
        if (rule->verdict > verdict && rule_applies(rule, fact)) {
            verdict = rule->verdict;
            *reason = rule->reason;
        }
    }
    return verdict;
}
