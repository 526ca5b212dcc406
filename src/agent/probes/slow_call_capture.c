// The calls with which a probed method hands over a slow call's arguments and stack.
#include "agent/core/agent.h"
#include "agent/probes/probe_calls.h"
#include "agent/probes/slow_calls.h"
#include "agent/runtime/objects.h"
#include "agent/stacks/stacks.h"
#include "base/utf16.h"
#include "metadata/lookup.h"
#include "metadata/signature.h"

#include <inttypes.h>
#include <math.h>

enum {
    LONGEST_STRING = 256
};

uint64_t probe_slow_begin(struct probe *probe, uint64_t first, uint64_t second)
{
    struct thread *thread = thread_current();
    if (!thread)
        return 0;
    buffer_clear(&thread->slow_arguments);
    thread->slow_call = (struct record_slow_call){
        .probe = probe->id,
        .time_ns = agent_now(),
        .duration_ns = first,
        .thread = thread->id,
        .threw = second,
    };
    return 0;
}

// Frees `text`.
static uint64_t add_argument(const struct probe *probe, uint64_t index, enum argument_kind kind,
                             struct buffer *text)
{
    struct thread *thread = thread_if_known();
    struct slow_argument argument = {
        .kind = kind,
        .name = lookup_parameter_name(&probe->module->metadata, probe->token, (uint16_t)index),
        .text = buffer_span(text),
    };
    if (thread && !text->failed)
        slow_argument_fields(&(struct codec){.out = &thread->slow_arguments}, &argument);
    buffer_free(text);
    return 0;
}

uint64_t probe_slow_integer(struct probe *probe, uint64_t first, uint64_t second)
{
    struct buffer text = {0};
    switch (first >> 16) {
    case ELEMENT_BOOLEAN:
        buffer_append_text(&text, second ? "true" : "false");
        return add_argument(probe, first, ARGUMENT_BOOLEAN, &text);
    case ELEMENT_CHAR:
        utf16_to_utf8(&text, &second, 1);
        return add_argument(probe, first, ARGUMENT_TEXT, &text);
    case ELEMENT_U4:
        buffer_printf(&text, "%" PRIu32, (uint32_t)second);
        break;
    case ELEMENT_U8:
    case ELEMENT_U:
        buffer_printf(&text, "%" PRIu64, second);
        break;
    default:
        buffer_printf(&text, "%" PRId64, (int64_t)second);
    }
    return add_argument(probe, first, ARGUMENT_NUMBER, &text);
}

uint64_t probe_slow_real(struct probe *probe, uint64_t index, double value)
{
    struct buffer text = {0};
    if (!isfinite(value)) {
        buffer_append_text(&text, isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
        return add_argument(probe, index, ARGUMENT_TEXT, &text);
    }
    buffer_printf(&text, "%.*g", index >> 16 == ELEMENT_R4 ? 9 : 17, value);
    // The program may have set a locale with a decimal comma.
    uint8_t *comma = text.size ? memchr(text.data, ',', text.size) : NULL;
    if (comma)
        *comma = '.';
    return add_argument(probe, index, ARGUMENT_NUMBER, &text);
}

uint64_t probe_slow_string(struct probe *probe, uint64_t first, uint64_t second)
{
    struct buffer text = {0};
    if (!second || agent.features & FEATURE_NO_STRINGS)
        return add_argument(probe, first, second ? ARGUMENT_WITHHELD : ARGUMENT_NULL, &text);
    object_append_string(&text, object_at((intptr_t)second), LONGEST_STRING);
    return add_argument(probe, first, ARGUMENT_TEXT, &text);
}

uint64_t probe_slow_end(struct probe *probe)
{
    struct thread *thread = thread_if_known();
    if (!thread || thread->slow_call.probe != probe->id)
        return 0;
    struct definition *stack = stack_capture(thread, CURRENT_NATIVE_FRAME(), FROM_HOOK);
    thread->slow_call.stack = definition_id(stack);
    if (!thread->slow_arguments.failed)
        thread->slow_call.arguments = buffer_span(&thread->slow_arguments);
    slow_call_keep(probe, &thread->slow_call, stack);
    return 0;
}
