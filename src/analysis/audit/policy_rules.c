#include "analysis/audit/policy_rules.h"

#include "analysis/common/text_file.h"
#include "base/glob.h"

const char *const policy_key_names[POLICY_KEY_COUNT] = {
    [KEY_SITE] = "site",     [KEY_GENERATOR] = "generator", [KEY_CALLEE] = "callee",
    [KEY_MODULE] = "module", [KEY_HASH] = "hash",
};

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
    for (; pattern; pattern = pattern->next)
        if (glob_matches(pattern->glob, name, GLOB_DOTNET_NAME))
            return true;
    return false;
}

// Removes the "(string)" with which the audit tells a few overloads apart, because a method's name
// in a rule covers all its overloads.
static struct span without_overload(struct span callee)
{
    size_t suffix = strlen("(string)");
    if (callee.size > suffix &&
        span_is((struct span){callee.data + callee.size - suffix, suffix}, "(string)"))
        callee.size -= suffix;
    return callee;
}

struct span policy_key_text(enum policy_key key, const struct audit_fact *fact)
{
    const struct span texts[POLICY_KEY_COUNT] = {
        [KEY_SITE] = fact->site,      [KEY_GENERATOR] = fact->generator,
        [KEY_CALLEE] = fact->subject, [KEY_MODULE] = policy_module_name(fact->module),
        [KEY_HASH] = fact->sha256,
    };
    return texts[key];
}

static bool key_matches(enum policy_key key, const struct policy_pattern *patterns,
                        const struct audit_fact *fact)
{
    struct span text = policy_key_text(key, fact);
    if (key == KEY_CALLEE)
        return (fact->kind == FACT_CALLS || fact->kind == FACT_NATIVE) &&
               (matches_any(patterns, text) || matches_any(patterns, without_overload(text)));
    return (key != KEY_HASH || fact->kind == FACT_BYTES) && matches_any(patterns, text);
}

bool policy_rule_applies(const struct policy_rule *rule, const struct audit_fact *fact,
                         bool is_loose)
{
    for (enum policy_key key = 0; key < POLICY_KEY_COUNT; key++)
        if (rule->patterns[key] && !key_matches(key, rule->patterns[key], fact) &&
            !(is_loose && key_matches(key, rule->loose_patterns[key], fact)))
            return false;
    return true;
}
