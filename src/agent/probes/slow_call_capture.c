#include "agent/probes/slow_call_capture.h"

#include "agent/core/session_state.h"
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

struct capture {
    struct record_slow_call call;
    struct buffer arguments;
};

static void thread_ended(UNUSED struct thread *thread, void *capture)
{
    buffer_free(&((struct capture *)capture)->arguments);
}

static struct thread_part part = {.size = sizeof(struct capture), .end = thread_ended};

static struct capture *capture_of(const struct thread *thread)
{
    return thread ? thread_part_of(thread, &part) : NULL;
}

void slow_call_capture_init(void)
{
    thread_part_add(&part);
}

uint64_t probe_slow_begin(struct probe *probe, uint64_t first, uint64_t second)
{
    struct thread *thread = thread_current();
    if (!thread)
        return 0;
    struct capture *capture = capture_of(thread);
    buffer_clear(&capture->arguments);
    capture->call = (struct record_slow_call){
        .probe = probe->id,
        .time_ns = session_now(),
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
    struct capture *capture = capture_of(thread_if_known());
    struct slow_argument argument = {
        .kind = kind,
        .name = lookup_parameter_name(&probe->module->metadata, probe->token, (uint16_t)index),
        .text = buffer_span(text),
    };
    if (capture && !text->failed)
        slow_argument_fields(&(struct codec){.out = &capture->arguments}, &argument);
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
    if (!second || session_has(FEATURE_NO_STRINGS))
        return add_argument(probe, first, second ? ARGUMENT_WITHHELD : ARGUMENT_NULL, &text);
    object_append_string(&text, object_at((intptr_t)second), LONGEST_STRING);
    return add_argument(probe, first, ARGUMENT_TEXT, &text);
}

uint64_t probe_slow_end(struct probe *probe)
{
    struct thread *thread = thread_if_known();
    struct capture *capture = capture_of(thread);
    if (!capture || capture->call.probe != probe->id)
        return 0;
    struct definition *stack = stack_capture(thread, CURRENT_NATIVE_FRAME(), FROM_HOOK);
    capture->call.stack = definition_id(stack);
    if (!capture->arguments.failed)
        capture->call.arguments = buffer_span(&capture->arguments);
    slow_call_keep(probe, &capture->call, stack);
    return 0;
}
