#include "agent/jit/tiers.h"

#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/jit/active_jit.h"
#include "agent/jit/active_jits.h"
#include "agent/journal/journal.h"
#include "base/reader.h"

enum {
    KEYWORD_JIT = 0x10,
    LEVEL_VERBOSE = 5,
    EVENT_METHOD_LOAD_VERBOSE = 143,
    FLAGS_OFFSET = 32, // past the method, module, address, size and token
    TIER_SHIFT = 7,
    TIER_MASK = 0x7,
};

static void tiers_start(void)
{
    const struct clr_event_provider provider = {
        .name = u"Microsoft-Windows-DotNETRuntime",
        .keywords = KEYWORD_JIT,
        .level = LEVEL_VERBOSE,
    };
    uint64_t session = 0;
    if (session_has(FEATURE_TIERS) &&
        clr_event_pipe_start_session(profiler_info(), 1, &provider, false, &session) != S_OK)
        journal_notice(FEATURE_TIERS,
                       "Tiers are unknown: the runtime refused an EventPipe session.");
}

static void tiers_event(uint32_t event_id, struct span payload)
{
    // The event also comes for precompiled code, so the method must be the one that is being
    // compiled.
    struct active_jit *jit =
        event_id == EVENT_METHOD_LOAD_VERBOSE ? active_jits_innermost(thread_if_known()) : NULL;
    struct reader event = reader_of(payload);
    if (!jit || reader_u64(&event) != jit->function)
        return;
    reader_seek(&event, FLAGS_OFFSET);
    active_jit_set_tier(jit, reader_u32(&event) >> TIER_SHIFT & TIER_MASK);
}

const struct feature tiers_feature = {
    .events_while_recording.high = HIGH_MONITOR_EVENT_PIPE,
    .events_need = FEATURE_TIERS,
    .start = tiers_start,
    .event_delivered = tiers_event,
};
