#include "cli/common/probe_options.h"

#include "base/text.h"
#include "cli/common/message.h"
#include "cli/common/option_values.h"
#include "control/launch.h"

#include <stdio.h>

bool probe_options_add_pattern(struct probe_options *options, const char *text)
{
    struct error error;
    struct probe_pattern pattern;
    if (!probe_pattern_parse(span_of(text), &pattern, &error))
        return cli_refuse("%s", error.message);
    if (options->pattern_count == PATTERNS_MAX)
        return cli_refuse("more than %d patterns were given. Join some with '*'.", PATTERNS_MAX);
    char *end = options->patterns + strlen(options->patterns);
    if (options->pattern_count++)
        *end++ = '\n';
    // The agent's answer repeats a pattern in a line of tab-separated fields, so tabs are dropped.
    for (; *text; text++)
        if (*text != '\t' && *text != '\r')
            *end++ = *text;
    return true;
}

static bool take_pattern(const struct option_use *use)
{
    return probe_options_add_pattern(use->field, use->text);
}

static bool take_slower_than(const struct option_use *use)
{
    struct probe_options *options = use->field;
    if (!option_read_duration(use, &options->slower_than_ns))
        return false;
    // The user's 0 asks for every call, but to the agent 0 means that no calls are kept.
    if (!options->slower_than_ns)
        options->slower_than_ns = 1;
    return true;
}

static bool take_tree(const struct option_use *use)
{
    struct probe_options *options = use->field;
    options->tree_depth = options->tree_depth ? options->tree_depth : DEFAULT_TREE_DEPTH;
    return true;
}

static bool take_depth(const struct option_use *use)
{
    struct probe_options *options = use->field;
    const char *rest = use->text;
    return (text_take_number(&rest, &options->tree_depth) && !*rest && options->tree_depth &&
            options->tree_depth <= DEEPEST_TREE) ||
           cli_refuse("--depth takes a number from 1 to %d, not '%s'.", DEEPEST_TREE, use->text);
}

static bool take_into(const struct option_use *use)
{
    struct probe_options *options = use->field;
    size_t size = strlen(options->into), room = sizeof options->into - size;
    if (!use->text[0] ||
        (size_t)snprintf(options->into + size, room, "%s%s", size ? "\n" : "", use->text) >= room)
        return cli_refuse(
            "--into takes the names of assemblies, of up to %d bytes in all. Join some with '*'.",
            PATTERN_MAX_BYTES);
    return take_tree(use);
}

const struct option_row probe_pattern_option[] = {
    {"--probe", "PATTERN", .take = take_pattern,
     .help = "count and time these methods from the start; repeatable;\n"
             "'jitledger help probe' explains patterns"},
    {0},
};

const struct option_row probe_setting_options[] = {
    {"--count", TAKE_FLAG(struct probe_options, only_counts),
     .help = "probes only count, which costs less"},
    {"--slower-than", "T", .take = take_slower_than,
     .help = "keep the slowest calls past T, with arguments and stacks"},
    {"--limit", "N", TAKE_NUMBER(struct probe_options, limit),
     .help = "probe up to N methods (default 200)"},
    {"--tree", .take = take_tree,
     .help = "also time the calls that your code makes under each method"},
    {"--depth", "N", .take = take_depth,
     .help = "how deep that tree goes (default 5); implies --tree"},
    {"--into", "GLOB", .take = take_into,
     .help = "also follow calls into these assemblies; implies --tree"},
    {0},
};

bool probe_options_check(const struct probe_options *options)
{
    if (options->limit > LARGEST_PROBE_LIMIT)
        return cli_refuse("--limit can be at most %d. Probe the methods in several turns.",
                          LARGEST_PROBE_LIMIT);
    if (options->only_counts && options->slower_than_ns)
        return cli_refuse(
            "--count times nothing, so it cannot go with --slower-than. Give one of them.");
    if (options->only_counts && options->tree_depth)
        return cli_refuse("--count times nothing, so it cannot go with --tree. Give one of them.");
    if (!options->pattern_count && options->tree_depth)
        return cli_refuse("--tree needs a method to start from. Add --probe PATTERN.");
    if (!options->pattern_count &&
        (options->only_counts || options->slower_than_ns || options->limit))
        return cli_refuse(
            "--count, --slower-than and --limit are for probes. Add --probe PATTERN.");
    return true;
}
