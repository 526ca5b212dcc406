#include "agent/jit/tiers.h"

#include "agent/core/agent.h"
#include "agent/jit/active_jit.h"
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

void tiers_start(void)
{
    const struct clr_event_provider provider = {
        .name = u"Microsoft-Windows-DotNETRuntime",
        .keywords = KEYWORD_JIT,
        .level = LEVEL_VERBOSE,
    };
    uint64_t session = 0;
    if (clr_event_pipe_start_session(agent.info, 1, &provider, false, &session) != S_OK)
        journal_notice(FEATURE_TIERS,
                       "Tiers are unknown: the runtime refused an EventPipe session.");
}

void tiers_event(uint32_t event_id, struct span payload)
{
    // The event also comes for precompiled code, so the method must be the one in flight.
    const struct thread *thread = event_id == EVENT_METHOD_LOAD_VERBOSE ? thread_if_known() : NULL;
    struct reader event = reader_of(payload);
    if (!thread || !thread->jit || reader_u64(&event) != thread->jit->function)
        return;
    reader_seek(&event, FLAGS_OFFSET);
    active_jit_set_tier(thread->jit, reader_u32(&event) >> TIER_SHIFT & TIER_MASK);
}
