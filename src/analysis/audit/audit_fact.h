// A fact is the unit that an audit judges: one thing that a site does, such as calling a method
// from generated code. A violation is a fact that breaks a rule.
//
// Both are plain values, whose spans are borrowed from whoever made them.
#pragma once

#include "analysis/source/origin.h"
#include "base/span.h"

enum fact_kind {
    FACT_GENERATES, // the site generates code
    FACT_CALLS,     // that code calls `subject`
    FACT_BYTES,     // the site loads the assembly `subject` from bytes
    FACT_NATIVE,    // the site reaches native code: `subject` is "library!symbol", or "pointer"
    FACT_KIND_COUNT
};

// In a baseline, it stands for any hash.
#define HASH_THAT_VARIES "varies"

// A fact is the same in every run, so it holds no line, address or counter. Its texts come from the
// recorded program, and may hold any byte. Only `subject` and `sha256` are ever empty.
struct audit_fact {
    enum fact_kind kind;
    struct span site;      // "Tricks.ReadThroughEmit"; "*" for anywhere in the module
    struct span module;    // the site's assembly
    struct span generator; // as `report` names it
    struct span subject;   // empty for FACT_GENERATES; a callee has no signature
    struct span sha256;    // for FACT_BYTES, 64 lower-case hex digits; empty if unknown
};

enum audit_rule {
    RULE_STARTS_PROCESS,
    RULE_FILE_ACCESS,
    RULE_NETWORK_ACCESS,
    RULE_LOADS_ASSEMBLY,
    RULE_LOADS_NATIVE_LIBRARY,
    RULE_RAW_POINTER,
    RULE_ASSEMBLY_FROM_BYTES,
    RULE_POLICY_DENY,
    RULE_NEW_SITE,
    RULE_NEW_CALLEE,
    RULE_NEW_BYTES,
    RULE_MISSING_EVIDENCE,
    RULE_COUNT
};

struct audit_rule_text {
    const char *name;    // "starts-process"
    const char *meaning; // one sentence
};

extern const struct audit_rule_text audit_rule_texts[RULE_COUNT];

struct audit_violation {
    enum audit_rule rule;
    struct audit_fact fact; // all empty for RULE_MISSING_EVIDENCE
    struct span method;     // a generated method that shows the fact; may be empty
    struct span detail;     // the callee, assembly, native target or gap, in words for the user
    struct span reason;     // the policy's reason, or else the rule's meaning
    // The site's method, file and line, and any doubt about them. Its other members are zero.
    struct source_frame place;
    uint64_t count;
};
