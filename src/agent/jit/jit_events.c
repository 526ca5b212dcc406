#include "agent/jit/jit_events.h"

#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/jit/active_jit.h"
#include "agent/jit/active_jits.h"
#include "agent/journal/journal.h"
#include "base/utf16.h"
#include "record/inlining.h"

enum {
    KEYWORD_JIT = 0x10,
    KEYWORD_JIT_TRACING = 0x1000,
    LEVEL_VERBOSE = 5,
    EVENT_METHOD_LOAD_VERBOSE = 143,
    EVENT_INLINING_SUCCEEDED = 185,
    EVENT_INLINING_FAILED = 192,
    FLAGS_OFFSET = 32, // past the method, module, address, size and token
    TIER_SHIFT = 7,
    TIER_MASK = 0x7,
    MOST_INLINING_BYTES = 256 * 1024,
};

static atomic_bool saw_tiering;

bool jit_events_saw_tiering(void)
{
    return saw_tiering;
}

static void start(void)
{
    const struct clr_event_provider provider = {
        .name = u"Microsoft-Windows-DotNETRuntime",
        .keywords = (session_has(FEATURE_TIERS) ? KEYWORD_JIT : 0U) |
                    (session_has(FEATURE_INLINING) ? KEYWORD_JIT_TRACING : 0U),
        .level = LEVEL_VERBOSE,
    };
    uint64_t session = 0;
    if (provider.keywords &&
        clr_event_pipe_start_session(profiler_info(), 1, &provider, false, &session) != S_OK)
        journal_notice(FEATURE_TIERS | FEATURE_INLINING,
                       "Tiers and inlining are unknown: the runtime refused an EventPipe session.");
}

static void note_tier(struct active_jit *jit, struct reader *event)
{
    // The event also comes for precompiled code, so the method must be the one that is being
    // compiled.
    if (reader_u64(event) != jit->function)
        return;
    reader_seek(event, FLAGS_OFFSET);
    uint32_t tier = reader_u32(event) >> TIER_SHIFT & TIER_MASK;
    if (tier == TIER_0)
        saw_tiering = true;
    active_jit_set_tier(jit, tier);
}

// Returns the string's UTF-16 units, without the terminator.
static struct span take_string(struct reader *event)
{
    size_t first = event->offset;
    size_t end = first;
    while (reader_u16(event))
        end = event->offset;
    return (struct span){event->data + first, end - first};
}

static void note_decision(struct active_jit *jit, struct reader *event, bool is_refusal)
{
    if (jit->inlining.size > MOST_INLINING_BYTES)
        return;
    // Each method is three strings: its type, its name and its signature. The first two are both
    // the method that is being compiled, even if the call lies in another that it has inlined.
    for (int i = 0; i < 2 * 3; i++)
        (void)take_string(event);
    struct span type = take_string(event);
    struct span method = take_string(event);
    (void)take_string(event);
    struct buffer callee = {0}, refusal = {0};
    utf16_to_utf8(&callee, type.data, type.size / 2);
    buffer_append_u8(&callee, '.');
    utf16_to_utf8(&callee, method.data, method.size / 2);
    if (is_refusal) {
        (void)reader_u32(event); // whether it refuses the callee everywhere
        struct span reason = take_string(event);
        utf16_to_utf8(&refusal, reason.data, reason.size / 2);
        buffer_append_text(&refusal, reason.size ? "" : "no reason given");
    }
    if (!event->failed && !callee.failed && !refusal.failed)
        inlining_append(&jit->inlining,
                        (struct inlining_decision){buffer_span(&callee), buffer_span(&refusal)});
    if (jit->inlining.size > MOST_INLINING_BYTES)
        inlining_append(&jit->inlining, (struct inlining_decision){0});
    buffer_free(&callee);
    buffer_free(&refusal);
}

static void event_delivered(uint32_t event_id, struct span payload)
{
    struct active_jit *jit = active_jits_innermost(thread_if_known());
    struct reader event = reader_of(payload);
    if (!jit || !payload.size)
        return;
    if (event_id == EVENT_METHOD_LOAD_VERBOSE)
        note_tier(jit, &event);
    else if (event_id == EVENT_INLINING_SUCCEEDED || event_id == EVENT_INLINING_FAILED)
        note_decision(jit, &event, event_id == EVENT_INLINING_FAILED);
}

const struct feature jit_events_feature = {
    .events_while_recording.high = HIGH_MONITOR_EVENT_PIPE,
    .events_need = FEATURE_TIERS | FEATURE_INLINING,
    .start = start,
    .event_delivered = event_delivered,
};
