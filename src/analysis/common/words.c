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

const char *const reason_words[WHY_COUNT] = {
    [WHY_UNKNOWN] = "unknown",
    [WHY_NOT_READY_TO_RUN] = "not-ready-to-run",
    [WHY_READY_TO_RUN_OFF] = "ready-to-run-off",
    [WHY_GENERIC] = "generic",
    [WHY_NO_ENTRY] = "no-entry",
    [WHY_AGGRESSIVE_OPTIMIZATION] = "aggressive-optimization",
    [WHY_REJECTED] = "rejected",
    [WHY_TIER_UP] = "tier-up",
};

const char *const hindrance_words[HINDRANCE_COUNT] = {
    [HINDRANCE_NONE] = "none",
    [HINDRANCE_TOO_LARGE] = "too-large",
    [HINDRANCE_STACKALLOC] = "stackalloc",
    [HINDRANCE_LOOP_IN_HANDLER] = "loop-in-handler",
    [HINDRANCE_TAIL_CALL] = "tail-call",
    [HINDRANCE_ATTRIBUTE] = "aggressive-optimization",
    [HINDRANCE_OSR] = "osr",
};

const char *source_word(uint64_t image_flags)
{
    if (image_flags & IMAGE_EMITTED)
        return "emitted";
    return image_flags & IMAGE_ON_DISK ? "disk" : "bytes";
}
