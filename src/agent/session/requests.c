#include "agent/session/requests.h"

#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/journal/journal.h"
#include "agent/probes/probing.h"
#include "agent/runtime/memory_samples.h"
#include "agent/session/earlier.h"
#include "agent/session/listener.h"
#include "agent/session/session.h"
#include "base/files.h"
#include "control/switches.h"
#include "record/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

// The client copies segments out as they grow. These lie in the process's TMPDIR, which may be
// memory, so they are kept small.
enum {
    SPOOL_SEGMENT_BYTES = 2 * 1024 * 1024,
    SPOOL_BYTES = 32 * 1024 * 1024,
    SEGMENTS_PER_COPY = 8
};

static size_t recording_clients;
static size_t reading_clients;
static char spool[PATH_MAX]; // the folder of a recording that a client started

static void greet(struct client *client, const struct message_hello *hello)
{
    struct message_hello own = {
        .protocol = CONTROL_PROTOCOL,
        .format = FORMAT_VERSION,
        .version = span_of(JITLEDGER_VERSION),
        .pid = (uint64_t)getpid(),
        .state = !profiler_is_attached() ? AGENT_RECORDING_SINCE_LAUNCH
                 : session_is_open()     ? AGENT_RECORDING_FOR_CLIENTS
                                         : AGENT_IDLE,
        .is_notification_only = profiler_is_notification_only(),
    };
    client->has_said_hello = hello->protocol == CONTROL_PROTOCOL;
    client_reply(client, &(struct message){.type = MESSAGE_HELLO, .hello = own}, -1);
}

static void remove_spool(void)
{
    if (spool[0])
        folder_remove(spool);
    spool[0] = '\0';
}

// Those that a client may ask for.
static uint64_t features_of_an_attach(void)
{
    uint64_t allowed = 0;
    const struct recording_switch *row = NULL;
    for (size_t i = 0; (row = switches_at(i)); i++)
        allowed |= row->attach_allows ? row->feature : 0U;
    return allowed;
}

static bool start_session(const struct message_start *start, struct error *error)
{
    if (reading_clients)
        return error_set(error, REFUSAL_CLIENT_LEAVING);
    uint64_t share = start->max_bytes / SEGMENTS_PER_COPY;
    uint64_t segment_bytes = share && share < SPOOL_SEGMENT_BYTES ? share : SPOOL_SEGMENT_BYTES;
    struct session_settings settings = {
        .journal = {listener_folder(), segment_bytes, SPOOL_BYTES},
        .features = (start->features & features_of_an_attach()) | FEATURE_ATTACHED,
        .pid = start->pid ? start->pid : (uint64_t)getpid(),
    };
    if (!session_start(&settings, error))
        return false;
    if (strlen(journal_folder()) < sizeof spool)
        (void)snprintf(spool, sizeof spool, "%s", journal_folder());
    return true;
}

static void stop_recording_for(struct client *client)
{
    if (!client->is_recording)
        return;
    client->is_recording = false;
    probing_stop(client->probe_set);
    journal_report_degradations();
    if (client->owes_earlier)
        earlier_give_up();
    if (--recording_clients == 0 && profiler_is_attached())
        session_stop();
}

static void start(struct client *client, const struct message_start *request)
{
    struct error error;
    bool is_joined = session_is_open();
    if (client->has_joined) {
        client_refuse(client, "this client has already started a recording.");
        return;
    }
    if (!is_joined && !start_session(request, &error)) {
        client_refuse(client, error.message);
        return;
    }
    client->has_joined = client->is_recording = true;
    client->owes_earlier = !is_joined;
    reading_clients++;
    recording_clients++;

    journal_flush();
    int folder = open(journal_folder(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        (void)error_set(&error,
                        "the agent cannot open its folder %s: %s. Free some space there, or "
                        "restart the process with a folder that it can write.",
                        journal_folder(), strerror(errno));
        client_refuse(client, error.message);
        own_socket_close(&client->socket);
        return;
    }
    struct message_started started = {
        .is_joined = is_joined,
        .features = session_features(),
        .pid = session_process()->pid,
        .started_unix_ns = session_process()->started_unix_ns,
    };
    if (!profiler_is_attached())
        started.recording = span_of(journal_folder());
    client_reply(client, &(struct message){.type = MESSAGE_STARTED, .started = started}, folder);
    (void)close(folder);
}

static void probe(struct client *client, const struct message_probe *request)
{
    struct error error;
    struct buffer unmatched = {0};
    struct message answer = {.type = MESSAGE_PROBED};
    probing_stop(client->probe_set);
    if (probing_start(request, &answer.probed, &unmatched, &error)) {
        client->probe_set = answer.probed.set;
        journal_flush();
        client_reply(client, &answer, -1);
    } else {
        client_refuse(client, error.message);
    }
    buffer_free(&unmatched);
}

static void walk(struct client *client)
{
    struct own_socket ours, theirs;
    bool has_pair = own_socket_pair(&ours, &theirs);
    if (has_pair)
        client_reply(client, &(struct message){.type = MESSAGE_DONE}, theirs.descriptor);
    else
        client_refuse(client, "the process is out of descriptors. Raise its limit on open files.");
    own_socket_close(&theirs);
    if (has_pair)
        client->closing.ends_in_walk = forced_collections_walk(ours);
    else
        own_socket_close(&ours);
}

static void answer_while_recording(struct client *client, const struct message *message)
{
    struct message answer = {.type = MESSAGE_DONE};
    enum message_type type = message->type;
    bool is_about_earlier = type == MESSAGE_LIST || type == MESSAGE_EARLIER;
    if ((is_about_earlier && !client->owes_earlier) ||
        (type == MESSAGE_EARLIER && !earlier_add_dynamic(message->earlier))) {
        client_refuse(client, "the list of earlier methods is malformed, or not wanted now.");
        return;
    }
    if (type == MESSAGE_LIST) {
        answer.type = MESSAGE_LISTED;
        answer.listed = earlier_list((enum earlier_scope)message->scope);
    } else if (type == MESSAGE_COLLECT) {
        answer.type = MESSAGE_COLLECTING;
        answer.collecting = closing_collections_step(&client->closing, message->patience_ns);
    } else if (type == MESSAGE_UNPROBE) {
        probing_stop(client->probe_set);
    } else if (type == MESSAGE_STOP) {
        memory_sample_take();
        stop_recording_for(client);
    }
    journal_flush();
    client_reply(client, &answer, -1);
}

void request_answer(struct client *client, const struct message *message)
{
    enum message_type type = message->type;
    if (type == MESSAGE_HELLO)
        greet(client, &message->hello);
    else if (!client->has_said_hello)
        client_refuse(client, "a client must first say hello in the agent's protocol.");
    else if (type == MESSAGE_START)
        start(client, &message->start);
    else if (type != MESSAGE_LIST && type != MESSAGE_EARLIER && type != MESSAGE_COLLECT &&
             type != MESSAGE_STOP && type != MESSAGE_PROBE && type != MESSAGE_UNPROBE &&
             type != MESSAGE_WALK)
        client_refuse(client, REFUSAL_UNKNOWN_REQUEST);
    else if (!client->is_recording)
        client_refuse(client, "this client is not recording.");
    else if (type == MESSAGE_PROBE)
        probe(client, &message->probe);
    else if (type == MESSAGE_WALK)
        walk(client);
    else
        answer_while_recording(client, message);
}

void request_client_left(struct client *client)
{
    stop_recording_for(client);
    if (client->has_joined && --reading_clients == 0)
        remove_spool();
}
