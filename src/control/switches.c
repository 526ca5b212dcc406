#include "control/switches.h"

#include "control/launch.h"

static const struct recording_switch switches[] = {
    {"--gc", "JITLEDGER_GC", FEATURE_FORCED_GC, .attach_allows = true,
     .help = "force full collections 0.5, 1, 2, 4... seconds in, to tell a\n"
             "leak from churn; each pauses the program"},
    {"--code", "JITLEDGER_CODE", FEATURE_ALL_CODE, .attach_allows = true,
     .help = "record the IL and machine code of ordinary methods too"},
    {"--assemblies", "JITLEDGER_ASSEMBLIES", FEATURE_ASSEMBLIES, .attach_allows = true,
     .help = "record the bytes of assemblies that are loaded from memory"},
    {"--tiers", "JITLEDGER_TIERS", FEATURE_TIERS,
     .help = "also record each compilation's tier; slows start-up"},
    {"--reasons", "JITLEDGER_REASONS", FEATURE_REASONS,
     .help = "sum up why methods were compiled, even if the start is quick"},
    {"--inlining", "JITLEDGER_INLINING", FEATURE_INLINING,
     .help = "record what the JIT inlines and refuses, for show; slows start-up"},
    {"--no-strings", "JITLEDGER_NO_STRINGS", FEATURE_NO_STRINGS, .attach_allows = true,
     .help = "keep string literals and regex patterns out of the recording"},
    {"--no-hooks", "JITLEDGER_NO_HOOKS", FEATURE_HOOKS, .clears_feature = true,
     .attach_allows = true, .help = "change none of the runtime's methods; costs true creators"},
};

const struct recording_switch *switches_at(size_t index)
{
    return index < COUNT_OF(switches) ? &switches[index] : NULL;
}

uint64_t switches_from_environment(void)
{
    uint64_t features = DEFAULT_FEATURES;
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (launch_number(switches[i].variable, 0))
            features = switch_apply(&switches[i], features);
    return features;
}

const char *switches_find_conflict(uint64_t features)
{
    if (features & FEATURE_NO_STRINGS && features & FEATURE_ASSEMBLIES)
        return "--assemblies would record the literals that --no-strings keeps out. Leave out one "
               "of them.";
    return NULL;
}

uint64_t switch_apply(const struct recording_switch *row, uint64_t features)
{
    return row->clears_feature ? features & ~(uint64_t)row->feature : features | row->feature;
}

bool switch_is_on(const struct recording_switch *row, uint64_t features)
{
    return switch_apply(row, features) == features;
}
