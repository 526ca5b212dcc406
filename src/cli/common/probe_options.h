// The options of probes, which `probe`, `run` and `env` share. They are used like those of
// cli/common/options.h, but patterns are copied. A function that fails has printed why.
#pragma once

#include "cli/common/option_table.h"
#include "metadata/probe_pattern.h"

// Zeroed memory asks for no probes.
struct probe_options {
    char patterns[PATTERNS_MAX * (PATTERN_MAX_BYTES + 1)]; // one to a line
    size_t pattern_count;
    bool only_counts;
    uint64_t slower_than_ns;
    uint64_t limit;                   // 0 for the default
    uint64_t tree_depth;              // 0 for no call tree
    char into[PATTERN_MAX_BYTES + 1]; // globs, one to a line
};

// clang-format off
// --probe, for the commands that do not take patterns as their arguments.
#define PROBE_PATTERN_OPTION(type, member) \
    {.include = probe_pattern_option, .offset = FIELD(type, member, struct probe_options)}
// --count, --slower-than, --limit, and those of --tree.
#define PROBE_OPTIONS(type, member) \
    {.include = probe_setting_options, .offset = FIELD(type, member, struct probe_options)}
// clang-format on

extern const struct option_row probe_pattern_option[], probe_setting_options[];

bool probe_options_add_pattern(struct probe_options *options, const char *text);
// Checks that the options go together. Call it after the last option and pattern.
bool probe_options_check(const struct probe_options *options);
