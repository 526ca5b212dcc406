#include "cli/common/probe_options.h"

#include "cli/common/options.h"
#include "control/launch.h"

static bool refuse(const char *message)
{
    cli_warn("%s", message);
    return false;
}

static bool add_pattern(struct probe_options *options, const char *text)
{
    struct error error;
    struct probe_pattern pattern;
    if (!probe_pattern_parse(span_of(text), &pattern, &error))
        return refuse(error.message);
    if (options->pattern_count == PATTERNS_MAX) {
        cli_warn("more than %d patterns were given. Join some with '*'.", PATTERNS_MAX);
        return false;
    }
    char *end = options->patterns + strlen(options->patterns);
    if (options->pattern_count++)
        *end++ = '\n';
    // Tabs part the fields of the agent's answer.
    for (; *text; text++)
        if (*text != '\t' && *text != '\r')
            *end++ = *text;
    return true;
}

bool probe_options_take(struct probe_options *options, int option, const char *text)
{
    switch (option) {
    case OPTION_PROBE:
        return add_pattern(options, text);
    case OPTION_PROBE_COUNT:
        options->only_counts = true;
        return true;
    case OPTION_PROBE_SLOWER_THAN:
        if (!options_duration("--slower-than", text, &options->slower_than_ns))
            return false;
        // To the agent, 0 means that no calls are kept.
        options->slower_than_ns += !options->slower_than_ns;
        return true;
    default:
        return options_number("--limit", text, 1, &options->limit);
    }
}

bool probe_options_check(const struct probe_options *options)
{
    if (options->limit > LARGEST_PROBE_LIMIT) {
        cli_warn("--limit can be at most %d. Probe the methods in several turns.",
                 LARGEST_PROBE_LIMIT);
        return false;
    }
    if (options->only_counts && options->slower_than_ns)
        return refuse(
            "--count times nothing, so it cannot go with --slower-than. Give one of them.");
    if (!options->pattern_count &&
        (options->only_counts || options->slower_than_ns || options->limit))
        return refuse("--count, --slower-than and --limit are for probes. Add --probe PATTERN.");
    return true;
}
