// A probe pattern says which methods to probe. It is `[Assembly!]Namespace.Type.Method[(int,
// string)]` with the wildcards `*` and `?`, or `Assembly!0x06000123` for one metadata token.
//
// The agent and the CLI both use this. Nothing here allocates or keeps state, so any thread may
// call it.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum {
    PATTERN_MAX_BYTES = 1024,
    PATTERNS_MAX = 32
};

// The spans point into the text that was parsed, which must outlive the pattern.
struct probe_pattern {
    struct span assembly; // empty if any assembly will do
    struct span name;
    struct span parameters;
    bool has_parameters;
    uint32_t token; // 0 unless the pattern is a token
};

bool probe_pattern_parse(struct span text, struct probe_pattern *pattern, struct error *error);

bool probe_pattern_matches_assembly(const struct probe_pattern *pattern, struct span assembly);
// Whether any method of the type could match. This cheap test saves naming the methods of most
// types. `type` is as name_type writes it, but without C# keywords: "System.Int32",
// "Shop.Cart<T>.Line".
bool probe_pattern_may_match_type(const struct probe_pattern *pattern, struct span type);
// `name` and `signature` are as name_method writes them. This does not test the assembly, and is
// false for a pattern that is a token.
bool probe_pattern_matches(const struct probe_pattern *pattern, struct span name,
                           struct span signature);
// Whether a part of the name starts with `<`, as in the names that the compiler makes up.
bool name_is_generated(struct span name);
