#include "diagnostics/rundown.h"

#include "base/utf16.h"
#include "diagnostics/method_event.h"
#include "diagnostics/rundown_signature.h"

#include <inttypes.h>

enum {
    EVENT_METHOD = 144,   // MethodDCEndVerbose
    EVENT_COMPLETE = 146, // DCEndComplete
};

static void set_text(struct buffer *out, struct span units)
{
    buffer_clear(out);
    utf16_to_utf8(out, units.data, units.size / sizeof(uint16_t));
}

static bool read_method(struct rundown *rundown, struct span payload)
{
    struct method_event event;
    if (!method_event_parse(payload, &event)) {
        rundown->is_garbled = true;
        return false;
    }
    if (!event.is_dynamic)
        return true;
    set_text(&rundown->name, event.name);
    set_text(&rundown->raw_signature, event.signature);
    buffer_clear(&rundown->signature);
    rundown_translate_signature(buffer_span(&rundown->raw_signature), &rundown->signature);
    struct rundown_method method = {
        .function = event.method,
        .module = event.module,
        .address = event.address,
        .code_bytes = event.code_bytes,
        .name = buffer_span(&rundown->name),
        .signature = buffer_span(&rundown->signature),
    };
    return !rundown->name.failed && !rundown->signature.failed &&
           rundown->visit(rundown->context, &method);
}

static bool read_event(void *context, const struct nettrace_event *event)
{
    struct rundown *rundown = context;
    rundown->is_complete |= event->id == EVENT_COMPLETE;
    return event->id != EVENT_METHOD || read_method(rundown, event->payload);
}

void rundown_init(struct rundown *rundown, rundown_visitor *visit, void *context)
{
    static const char *const providers[] = {"Microsoft-Windows-DotNETRuntimeRundown", NULL};
    *rundown = (struct rundown){
        .trace = {.providers = providers, .visit = read_event, .context = rundown},
        .visit = visit,
        .context = context,
    };
}

bool rundown_push(struct rundown *rundown, struct span bytes)
{
    return nettrace_push(&rundown->trace, bytes) == NETTRACE_WANTS_MORE;
}

bool rundown_check(const struct rundown *rundown, struct error *error)
{
    enum nettrace_state state = rundown->trace.state;
    if (state == NETTRACE_OUT_OF_MEMORY || rundown->name.failed || rundown->signature.failed)
        return error_out_of_memory(error);
    if (state == NETTRACE_MALFORMED || state == NETTRACE_TOO_NEW || rundown->is_garbled)
        return error_set(error, "the runtime's list of methods is in a form that this jitledger "
                                "cannot read.");
    if (state == NETTRACE_ABANDONED)
        return error_set(error, "the runtime's list of methods was not read to its end.");
    if (rundown->trace.lost_events)
        return error_set(error,
                         "the runtime's list of methods outgrew its buffer, and %" PRIu64
                         " entries were dropped.",
                         rundown->trace.lost_events);
    return (state == NETTRACE_ENDED && rundown->is_complete) ||
           error_set(error, "the runtime's list of methods was cut off.");
}

void rundown_free(struct rundown *rundown)
{
    nettrace_free(&rundown->trace);
    buffer_free(&rundown->name);
    buffer_free(&rundown->raw_signature);
    buffer_free(&rundown->signature);
}
