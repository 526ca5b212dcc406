#include "analysis/common/words.h"

const char *const kind_words[KIND_COUNT] = {
    [KIND_METHOD] = "method",
    [KIND_DYNAMIC] = "dynamic",
    [KIND_STUB] = "stub",
};

const char *const status_words[STATUS_COUNT] = {
    [STATUS_OK] = "ok",
    [STATUS_FAILED] = "failed",
    [STATUS_UNFINISHED] = "unfinished",
};

const char *const origin_words[ORIGIN_COUNT] = {
    [ORIGIN_PROGRAM] = "program",
    [ORIGIN_EARLIER] = "earlier",
    [ORIGIN_AGENT] = "agent",
};

const char *const tier_words[TIER_COUNT] = {
    [TIER_UNKNOWN] = "unknown",
    [TIER_MIN_OPTS] = "min-opts",
    [TIER_FULL_OPTS] = "full-opts",
    [TIER_0] = "tier0",
    [TIER_1] = "tier1",
    [TIER_1_OSR] = "osr",
    [TIER_0_INSTRUMENTED] = "tier0-instrumented",
    [TIER_1_INSTRUMENTED] = "tier1-instrumented",
};

const char *source_word(uint64_t image_flags)
{
    if (image_flags & IMAGE_EMITTED)
        return "emitted";
    return image_flags & IMAGE_ON_DISK ? "disk" : "bytes";
}
