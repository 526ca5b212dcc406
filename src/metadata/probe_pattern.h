// Says which methods to probe: `[Assembly!]Namespace.Type.Method[(int, string)]`, with `*` and `?`,
// or `Assembly!0x06000123` for one metadata token.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum {
    PATTERN_MAX_BYTES = 1024,
    PATTERNS_MAX = 32
};

// The spans point into the text.
struct probe_pattern {
    struct span assembly; // empty for any
    struct span name;
    struct span parameters;
    bool has_parameters;
    uint32_t token; // 0 unless the pattern is a token
};

bool probe_pattern_parse(struct span text, struct probe_pattern *pattern, struct error *error);

bool probe_pattern_matches_assembly(const struct probe_pattern *pattern, struct span assembly);
// A cheap test that spares naming the methods of most types. `type` is as name_type writes it,
// but with no C# keywords: "System.Int32", "Shop.Cart<T>.Line".
bool probe_pattern_may_match_type(const struct probe_pattern *pattern, struct span type);
// `name` and `signature` are as name_method writes them.
bool probe_pattern_matches(const struct probe_pattern *pattern, struct span name,
                           struct span signature);
// Whether a part of the name starts with `<`, as the compiler's own do.
bool name_is_generated(struct span name);

enum {
    NEAR_NAMES_MAX = 5,
    NEAR_NAME_BYTES = 256
};

// The names that come closest to a pattern that matched nothing. Zeroed memory has none.
struct near_names {
    char names[NEAR_NAMES_MAX][NEAR_NAME_BYTES]; // the best first
    unsigned distances[NEAR_NAMES_MAX];
    size_t count;
};

// Called for every method of the process, so it must be quick.
void near_names_offer(struct near_names *near, const struct probe_pattern *pattern,
                      struct span name);
