// The options of probes, which `probe`, `run` and `env` share. Each function that fails has
// printed why.
#pragma once

#include "metadata/probe_pattern.h"

enum probe_option {
    OPTION_PROBE = 600,
    OPTION_PROBE_COUNT,
    OPTION_PROBE_SLOWER_THAN,
    OPTION_PROBE_LIMIT,
};

// clang-format off
#define PROBE_OPTIONS                                                   \
    {"count", no_argument, NULL, OPTION_PROBE_COUNT},                   \
    {"slower-than", required_argument, NULL, OPTION_PROBE_SLOWER_THAN}, \
    {"limit", required_argument, NULL, OPTION_PROBE_LIMIT}

#define PROBE_HELP                                                                             \
    "      --count            probes only count, which costs less\n"                           \
    "      --slower-than T    keep the slowest calls past T, with arguments and stacks\n"      \
    "      --limit N          probe up to N methods (default 200)\n"

#define LAUNCH_PROBE_OPTIONS {"probe", required_argument, NULL, OPTION_PROBE}, PROBE_OPTIONS

#define LAUNCH_PROBE_HELP                                                                      \
    "      --probe PATTERN    count and time these methods from the start; repeatable;\n"      \
    "                         'jitledger help probe' explains patterns\n" PROBE_HELP
// clang-format on

// Zeroed memory asks for no probes.
struct probe_options {
    char patterns[PATTERNS_MAX * (PATTERN_MAX_BYTES + 1)]; // one to a line
    size_t pattern_count;
    bool only_counts;
    uint64_t slower_than_ns;
    uint64_t limit; // 0 for the default
};

static inline bool is_probe_option(int option)
{
    return option >= OPTION_PROBE && option <= OPTION_PROBE_LIMIT;
}

bool probe_options_take(struct probe_options *options, int option, const char *text);
// After the last option.
bool probe_options_check(const struct probe_options *options);
