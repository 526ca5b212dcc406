#include "cli/attach/attachment_start.h"

#include "diagnostics/runtime.h"
#include "record/layout.h"
#include "record/records.h"

#include <inttypes.h>

enum {
    // The agent answers one client at a time, so any request may wait behind another's.
    ANSWER_SECONDS = 60,
    START_SECONDS = 120,
    LEAVING_SECONDS = 10,
    LONGEST_TEXT = 2048,
    LONGEST_VERSION = 64,
    BATCH_BYTES = CONTROL_MAX_MESSAGE - 4 * LONGEST_TEXT,
};

// Cuts between characters.
static struct span bounded(struct span text, size_t most)
{
    if (text.size <= most)
        return text;
    while (most && (text.data[most] & 0xC0) == 0x80)
        most--;
    return (struct span){text.data, most};
}

bool attachment_greet(struct control_client *client, struct patience *patience,
                      bool *is_notification_only, struct error *error)
{
    struct message request = {.type = MESSAGE_HELLO,
                              .hello = {.protocol = CONTROL_PROTOCOL,
                                        .format = FORMAT_VERSION,
                                        .version = span_of(JITLEDGER_VERSION)}};
    struct message reply;
    patience_begin(patience, "answer", ANSWER_SECONDS);
    if (!control_client_ask(client, &request, MESSAGE_HELLO, patience, &reply, error))
        return false;
    const struct message_hello *hello = &reply.hello;
    *is_notification_only = hello->is_notification_only;
    bool speaks_alike = hello->protocol == CONTROL_PROTOCOL;
    if (speaks_alike && hello->format <= FORMAT_VERSION)
        return true;
    struct span version = bounded(hello->version, LONGEST_VERSION);
    return error_set(error,
                     "process %d holds the agent of jitledger %.*s, which %s %" PRIu64
                     "; this is jitledger " JITLEDGER_VERSION ", which knows %d.\n"
                     "An agent stays until its process ends. Use that version, or restart the "
                     "process.",
                     patience->target->pid, (int)version.size, (const char *)version.data,
                     speaks_alike ? "writes format" : "speaks protocol",
                     speaks_alike ? hello->format : hello->protocol,
                     speaks_alike ? FORMAT_VERSION : CONTROL_PROTOCOL);
}

bool attachment_start(struct control_client *client, struct patience *patience, uint64_t features,
                      uint64_t max_bytes, struct message_started *started, struct error *error)
{
    struct message request = {.type = MESSAGE_START,
                              .start = {features, (uint64_t)patience->target->pid, max_bytes}};
    struct message reply;
    struct patience leaving = *patience;
    patience_begin(&leaving, "part from another jitledger that is leaving", LEAVING_SECONDS);
    patience_begin(patience, "start recording", START_SECONDS);
    while (!control_client_ask(client, &request, MESSAGE_STARTED, patience, &reply, error))
        if (reply.type != MESSAGE_REFUSED || !span_is(reply.refusal, REFUSAL_CLIENT_LEAVING) ||
            !patience_pause(&leaving, error))
            return false;
    *started = reply.started;
    return client->descriptor >= 0 ||
           error_set(error,
                     "the agent in process %d could not hand over its folder.\n"
                     "Raise the limit on open files, or allow descriptors to pass between the two.",
                     patience->target->pid);
}

bool attachment_compare_features(const struct target *target, uint64_t wanted, uint64_t actual,
                                 struct warnings *warnings, struct error *error)
{
    if (wanted & ~actual & FEATURE_NO_STRINGS)
        return error_set(error,
                         "process %d is already being recorded with its strings, so --no-strings "
                         "cannot be kept.\n"
                         "Leave the option out, or attach when that recording has ended.",
                         target->pid);
    static const struct {
        enum process_feature feature;
        const char *if_missing;
        const char *if_unasked;
    } differences[] = {
        {FEATURE_HOOKS, "has no hooks, so creators are first uses",
         "has its hooks in place, despite --no-hooks"},
        {FEATURE_ALL_CODE, "lacks the code of ordinary methods, despite --code", NULL},
        {FEATURE_ASSEMBLIES, "lacks the bytes of assemblies, despite --assemblies", NULL},
        {FEATURE_NO_STRINGS, NULL, "leaves strings out"},
        {FEATURE_FORCED_GC, NULL, "forces full collections"},
    };
    for (size_t i = 0; i < COUNT_OF(differences); i++) {
        uint64_t feature = differences[i].feature;
        const char *text = wanted & feature ? differences[i].if_missing : differences[i].if_unasked;
        if ((wanted ^ actual) & feature && text)
            warnings_add(warnings, "the recording that was joined %s.", text);
    }
    return true;
}

struct batch {
    struct control_client *client;
    struct patience *patience;
    struct buffer list;
    struct error *error;
    bool has_failed;
};

static bool send_batch(struct batch *batch)
{
    struct message request = {.type = MESSAGE_EARLIER, .earlier = buffer_span(&batch->list)};
    struct message reply;
    patience_begin(batch->patience, "take the list of earlier methods", ANSWER_SECONDS);
    batch->has_failed = batch->list.failed
                            ? !error_out_of_memory(batch->error)
                            : !control_client_ask(batch->client, &request, MESSAGE_DONE,
                                                  batch->patience, &reply, batch->error);
    buffer_clear(&batch->list);
    batch->client->meanwhile(batch->client->context);
    return !batch->has_failed && patience_holds(batch->patience, batch->error);
}

static bool add_to_batch(void *context, const struct rundown_method *method)
{
    struct batch *batch = context;
    earlier_method_append(&batch->list, &(struct earlier_method){
                                            .function = method->function,
                                            .module = method->module,
                                            .address = method->address,
                                            .code_bytes = method->code_bytes,
                                            .name = bounded(method->name, LONGEST_TEXT),
                                            .signature = bounded(method->signature, LONGEST_TEXT),
                                        });
    batch->has_failed = batch->list.size >= BATCH_BYTES && !send_batch(batch);
    return !batch->has_failed;
}

bool attachment_send_earlier(struct control_client *client, struct patience *patience,
                             bool may_unload, struct warnings *warnings, struct error *error)
{
    struct batch batch = {.client = client, .patience = patience, .error = error};
    struct error reason;
    // .NET 8 to 10 crash if an assembly unloads during a rundown, with or without a profiler.
    if (may_unload)
        warnings_add(warnings,
                     "dynamic methods from before the attach are missing: the process has "
                     "collectible assemblies, and the runtime can crash if one unloads while it "
                     "lists them. All that is made from now on is recorded.");
    else if (!runtime_list_dynamic_methods(patience->target, add_to_batch, &batch, &reason))
        warnings_add(warnings, "dynamic methods from before the attach are missing: %s",
                     reason.message);
    bool is_sent = !batch.has_failed && (!batch.list.size || send_batch(&batch));
    // The empty list ends them, even if we give up: the recording may go on for another client.
    if (is_sent) {
        is_sent = send_batch(&batch);
    } else {
        struct message reply;
        patience_begin(patience, "end the list", 0);
        (void)control_client_ask(client, &(struct message){.type = MESSAGE_EARLIER}, MESSAGE_DONE,
                                 patience, &reply, &reason);
    }
    buffer_free(&batch.list);
    return is_sent;
}
