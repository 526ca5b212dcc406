#include "cli/heap/walk_listener.h"

#include "base/clock.h"
#include "os/own_socket.h"
#include "os/supervisor.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    TICK_MS = 100
};

static bool may_go_on(void *context, struct error *error)
{
    const struct walk_listener *listener = context;
    return !listener->is_ending || error_set(error, "the program ended during a walk of a heap.");
}

bool walk_listener_open(struct walk_listener *listener, const char *recording,
                        struct heap_options options, struct error *error)
{
    listener->receiver = (struct walk_receiver){recording, options, may_go_on, listener, {0}};
    (void)snprintf(listener->name, sizeof listener->name, "jitledger-heap-%d-%" PRIx64, getpid(),
                   clock_ns(CLOCK_REALTIME));
    listener->socket = supervisor_listen_abstract(listener->name, SOCK_STREAM);
    if (listener->socket >= 0)
        return true;
    listener->name[0] = '\0';
    return error_set(
        error, "--heap needs a Unix socket, which could not be opened: %s.\nUse --gc instead.",
        strerror(errno));
}

// Anyone can connect to such a socket, but the recording takes only its owner's files.
static bool is_trusted(const struct own_socket *agent)
{
    uid_t user = 0;
    return own_socket_peer_user(agent, &user) && (user == geteuid() || user == 0);
}

static void take_walk(struct walk_listener *listener)
{
    struct own_socket agent = {0};
    struct error error;
    if (!own_socket_accept(&(struct own_socket){.descriptor = listener->socket}, &agent))
        (void)poll(NULL, 0, TICK_MS);
    enum walk_receipt receipt = agent.inode && is_trusted(&agent)
                                    ? walk_receive(&listener->receiver, agent.descriptor, &error)
                                    : WALK_MAY_COME_LATER;
    own_socket_close(&agent);
    listener->has_stored |= receipt == WALK_STORED;
    if (receipt == WALK_STORED)
        listener->failure.message[0] = '\0';
    else if (receipt == WALK_FAILED)
        listener->failure = error;
}

static void *listen_for_walks(void *context)
{
    struct walk_listener *listener = context;
    while (!listener->is_ending)
        if (poll(&(struct pollfd){listener->socket, POLLIN, 0}, 1, TICK_MS) > 0 &&
            !listener->is_ending)
            take_walk(listener);
    return NULL;
}

void walk_listener_start(struct walk_listener *listener)
{
    listener->has_thread = listener->name[0] &&
                           pthread_create(&listener->thread, NULL, listen_for_walks, listener) == 0;
}

void walk_listener_close(struct walk_listener *listener, struct warnings *warnings)
{
    if (!listener->name[0])
        return;
    listener->is_ending = true;
    if (listener->has_thread)
        (void)pthread_join(listener->thread, NULL);
    (void)close(listener->socket);
    walk_receiver_free(&listener->receiver);
    if (listener->failure.message[0])
        warnings_add(warnings, "%s%s", listener->failure.message,
                     listener->has_stored ? " The holders are those of an earlier walk." : "");
    else if (!listener->has_stored)
        warnings_add(warnings, "no heap was walked, so no holder is named. The first walk comes "
                               "half a second after the program starts.");
    listener->name[0] = '\0';
}
