// A policy in memory: policy_load.c fills it and policy.c applies it.
#pragma once

#include "analysis/policy.h"
#include "base/arena.h"

enum policy_key {
    KEY_SITE,
    KEY_GENERATOR,
    KEY_CALLEE,
    KEY_MODULE,
    KEY_HASH,
    POLICY_KEY_COUNT
};

struct policy_pattern {
    struct policy_pattern *next; // an alternative
    struct span glob;
};

struct policy_rule {
    struct policy_rule *next;
    enum policy_verdict verdict;
    struct policy_pattern *patterns[POLICY_KEY_COUNT];
    struct span reason;
};

struct policy {
    struct arena arena;
    struct policy_rule *rules; // in the file's order
};

// A module's name without ".dll".
struct span policy_module_name(struct span module);
