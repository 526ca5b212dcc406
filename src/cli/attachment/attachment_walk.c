#include "cli/attachment/attachment_walk.h"

#include <unistd.h>

enum {
    WALK_SECONDS = 600,
    MOST_TRIES = 5000 / WAITER_TICK_MS
};

static bool may_go_on(void *waiter, struct error *error)
{
    return waiter_may_go_on(waiter, error);
}

static enum walk_receipt try_walk(struct control_client *client, struct waiter *waiter,
                                  struct walk_receiver *receiver, struct error *error)
{
    struct message reply;
    if (!control_client_ask(client, &(struct message){.type = MESSAGE_WALK}, MESSAGE_DONE, waiter,
                            &reply, error))
        return WALK_FAILED;
    int socket = client->descriptor;
    client->descriptor = -1;
    if (socket < 0) {
        (void)error_set(error, "the agent could not hand over a socket for the walk of the heap. "
                               "Raise the limit on open files.");
        return WALK_FAILED;
    }
    enum walk_receipt receipt = walk_receive(receiver, socket, error);
    (void)close(socket);
    return receipt;
}

bool attachment_walk(struct control_client *client, struct waiter *waiter,
                     struct walk_receiver *receiver, struct error *error)
{
    receiver->may_go_on = may_go_on;
    receiver->context = waiter;
    waiter_begin(waiter, "walk its heap", WALK_SECONDS);
    enum walk_receipt receipt = try_walk(client, waiter, receiver, error);
    for (int i = 1; receipt == WALK_MAY_COME_LATER && i < MOST_TRIES && waiter_pause(waiter, error);
         i++)
        receipt = try_walk(client, waiter, receiver, error);
    return receipt == WALK_STORED;
}
