// One rule of a policy, and whether it applies to a fact.
//
// The functions only read their arguments, and the spans that they return point into those.
#pragma once

#include "analysis/audit/audit_fact.h"

// In order of rank: of the rules that apply to a fact, the one with the highest verdict decides.
enum policy_verdict {
    POLICY_NONE,
    POLICY_ALLOW,
    POLICY_DENY,
};

enum policy_key {
    KEY_SITE,
    KEY_GENERATOR,
    KEY_CALLEE,
    KEY_MODULE,
    KEY_HASH,
    POLICY_KEY_COUNT
};

extern const char *const policy_key_names[POLICY_KEY_COUNT];

struct policy_pattern {
    struct policy_pattern *next; // an alternative for the same key
    struct span glob;
};

struct policy_rule {
    struct policy_rule *next;
    enum policy_verdict verdict;
    struct policy_pattern *patterns[POLICY_KEY_COUNT]; // NULL for a key that the rule does not have
    struct span reason;
    struct span heading; // as in the file: "[deny NAME]"
    size_t line;         // of the heading
    // Only a deny has these: each of its values with a `*` at both ends. They find a name that
    // nearly matched, for the note on a rule that matched nothing.
    struct policy_pattern *loose_patterns[POLICY_KEY_COUNT];
};

// Whether the fact matches every key of the rule. With `is_loose`, the loose patterns count too.
bool policy_rule_applies(const struct policy_rule *rule, const struct audit_fact *fact,
                         bool is_loose);
// Returns the part of the fact that the key is matched against.
struct span policy_key_text(enum policy_key key, const struct audit_fact *fact);

// Returns the module's name without ".dll".
struct span policy_module_name(struct span module);
