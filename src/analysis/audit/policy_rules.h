// A policy in memory: policy_load.c fills it and policy.c applies it.
#pragma once

#include "analysis/audit/policy.h"
#include "base/arena.h"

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
    struct policy_pattern *next; // an alternative
    struct span glob;
};

struct policy_rule {
    struct policy_rule *next;
    enum policy_verdict verdict;
    struct policy_pattern *patterns[POLICY_KEY_COUNT];
    struct span reason;
    struct span heading;
    size_t line;
    // Of a deny: for each pattern, one that matches any name that contains it.
    struct policy_pattern *loose_patterns[POLICY_KEY_COUNT];
};

struct policy {
    struct arena arena;
    struct policy_rule *rules; // in the file's order
    struct buffer notes;       // on dead patterns; each is followed by a zero byte
};

// Whether the fact matches every key of the rule. With `is_loose`, a part of a name will do.
bool policy_rule_applies(const struct policy_rule *rule, const struct audit_fact *fact,
                         bool is_loose);
// The name that a key is matched against.
struct span policy_key_text(enum policy_key key, const struct audit_fact *fact);

// A module's name without ".dll".
struct span policy_module_name(struct span module);
