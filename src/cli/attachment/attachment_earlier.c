#include "cli/attachment/attachment_earlier.h"

#include "diagnostics/rundown_session.h"

enum {
    LIST_SECONDS = 120,
    LONGEST_TEXT = 2048,
    BATCH_BYTES = CONTROL_MAX_MESSAGE - 4 * LONGEST_TEXT,
};

struct batch {
    struct control_client *client;
    struct waiter *waiter;
    struct buffer list;
    struct error *error;
    bool has_failed;
};

static bool send_batch(struct batch *batch)
{
    struct message request = {.type = MESSAGE_EARLIER, .earlier = buffer_span(&batch->list)};
    struct message reply;
    waiter_begin(batch->waiter, "take the list of earlier methods", ANSWER_SECONDS);
    batch->has_failed = batch->list.failed
                            ? !error_out_of_memory(batch->error)
                            : !control_client_ask(batch->client, &request, MESSAGE_DONE,
                                                  batch->waiter, &reply, batch->error);
    buffer_clear(&batch->list);
    batch->client->meanwhile(batch->client->context);
    return !batch->has_failed && waiter_may_go_on(batch->waiter, batch->error);
}

static bool add_to_batch(void *context, const struct rundown_method *method)
{
    struct batch *batch = context;
    earlier_method_append(&batch->list,
                          &(struct earlier_method){
                              .function = method->function,
                              .module = method->module,
                              .address = method->address,
                              .code_bytes = method->code_bytes,
                              .name = control_client_cut(method->name, LONGEST_TEXT),
                              .signature = control_client_cut(method->signature, LONGEST_TEXT),
                          });
    batch->has_failed = batch->list.size >= BATCH_BYTES && !send_batch(batch);
    return !batch->has_failed;
}

// An empty batch tells the agent that the list is over. It is sent even when this command gives up,
// because the recording may go on for another client.
static void end_list_without_waiting(struct control_client *client, struct waiter *waiter)
{
    struct message reply;
    struct error ignored;
    waiter_begin(waiter, "end the list", 0);
    (void)control_client_ask(client, &(struct message){.type = MESSAGE_EARLIER}, MESSAGE_DONE,
                             waiter, &reply, &ignored);
}

static bool send_rundown(struct control_client *client, struct waiter *waiter, struct error *error)
{
    struct batch batch = {.client = client, .waiter = waiter, .error = error};
    struct silent_provider provider = {RUNDOWN_PROVIDER, RUNDOWN_KEYWORD};
    struct error reason;
    bool is_whole =
        rundown_list_dynamic_methods(waiter->target, provider, add_to_batch, &batch, &reason);
    bool is_sent = !batch.has_failed && (!batch.list.size || send_batch(&batch));
    if (is_sent)
        is_sent = send_batch(&batch);
    else
        end_list_without_waiting(client, waiter);
    buffer_free(&batch.list);
    if (is_sent && !is_whole)
        *error = reason;
    return is_sent && is_whole;
}

bool attachment_list_earlier(struct control_client *client, struct waiter *waiter,
                             enum earlier_scope scope, struct buffer *left_out,
                             struct warnings *warnings, struct error *error)
{
    struct message reply;
    struct error reason;
    waiter_begin(waiter, "list its methods", LIST_SECONDS);
    if (!control_client_ask(client, &(struct message){.type = MESSAGE_LIST, .scope = scope},
                            MESSAGE_LISTED, waiter, &reply, &reason)) {
        end_list_without_waiting(client, waiter);
        warnings_add(warnings, "methods from before the attach may be missing: %s", reason.message);
    } else if (!reply.listed.wants_rundown) {
        buffer_append_span(left_out, reply.listed.missing);
    } else if (!send_rundown(client, waiter, &reason)) {
        warnings_add(warnings, "dynamic methods from before the attach are missing: %s",
                     reason.message);
    }
    // Only an interruption, or a process that has ended, fails the attach.
    waiter_begin(waiter, "list its methods", LIST_SECONDS);
    return waiter_may_go_on(waiter, error);
}
