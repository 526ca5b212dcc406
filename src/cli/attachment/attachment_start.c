#include "cli/attachment/attachment_start.h"

#include "record/layout.h"
#include "record/records.h"

#include <inttypes.h>

enum {
    START_SECONDS = 120,
    LEAVING_SECONDS = 10,
    LONGEST_VERSION = 64,
};

bool attachment_greet(struct control_client *client, struct waiter *waiter,
                      bool *is_notification_only, struct error *error)
{
    struct message request = {.type = MESSAGE_HELLO,
                              .hello = {.protocol = CONTROL_PROTOCOL,
                                        .format = FORMAT_VERSION,
                                        .version = span_of(JITLEDGER_VERSION)}};
    struct message reply;
    waiter_begin(waiter, "answer", ANSWER_SECONDS);
    if (!control_client_ask(client, &request, MESSAGE_HELLO, waiter, &reply, error))
        return false;
    const struct message_hello *hello = &reply.hello;
    *is_notification_only = hello->is_notification_only;
    bool speaks_alike = hello->protocol == CONTROL_PROTOCOL;
    if (speaks_alike && hello->format <= FORMAT_VERSION)
        return true;
    struct span version = control_client_cut(hello->version, LONGEST_VERSION);
    return error_set(error,
                     "process %d holds the agent of jitledger %.*s, which %s %" PRIu64
                     "; this is jitledger " JITLEDGER_VERSION ", which knows %d.\n"
                     "An agent stays until its process ends. Use that version, or restart the "
                     "process.",
                     waiter->target->pid, (int)version.size, (const char *)version.data,
                     speaks_alike ? "writes format" : "speaks protocol",
                     speaks_alike ? hello->format : hello->protocol,
                     speaks_alike ? FORMAT_VERSION : CONTROL_PROTOCOL);
}

bool attachment_start(struct control_client *client, struct waiter *waiter, uint64_t features,
                      uint64_t max_bytes, struct message_started *started, struct error *error)
{
    struct message request = {.type = MESSAGE_START,
                              .start = {features, (uint64_t)waiter->target->pid, max_bytes}};
    struct message reply;
    struct waiter leaving = *waiter;
    waiter_begin(&leaving, "part from another jitledger that is leaving", LEAVING_SECONDS);
    waiter_begin(waiter, "start recording", START_SECONDS);
    while (!control_client_ask(client, &request, MESSAGE_STARTED, waiter, &reply, error))
        if (reply.type != MESSAGE_REFUSED || !span_is(reply.refusal, REFUSAL_CLIENT_LEAVING) ||
            !waiter_pause(&leaving, error))
            return false;
    *started = reply.started;
    return client->descriptor >= 0 ||
           error_set(error,
                     "the agent in process %d could not hand over its folder.\n"
                     "Raise the limit on open files, or allow descriptors to pass between the two.",
                     waiter->target->pid);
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
