#include "cli/attachment/attachment.h"

#include "analysis/source/program_files.h"
#include "analysis/source/sites.h"
#include "base/clock.h"
#include "cli/attachment/agent_loading.h"
#include "cli/attachment/attachment_earlier.h"
#include "cli/attachment/attachment_start.h"
#include "cli/attachment/attachment_walk.h"
#include "cli/attachment/mirror.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    COLLECT_SECONDS = 300,
    PROBE_SECONDS = 300,
    STOP_SECONDS = 60,
};

#define LONG_WAIT_NS (2 * NS_PER_SECOND)

struct attachment {
    struct target target; // a shallow copy of the caller's, with `is_interrupted` set
    struct attachment_request request;
    struct waiter waiter;
    struct control_folder folder;
    struct control_client client;
    struct mirror *mirror;
    struct walk_receiver walks;
    bool has_failed_walk;
    int mounts; // keeps the target's files in reach after a container has ended
    bool is_joined;
    bool is_notification_only;
    uint64_t started_unix_ns;
    struct buffer original;
    struct buffer left_out; // a sentence on the earlier methods that the agent did not list
    struct warnings warnings;
    enum attachment_state state;
    struct error breakage;
};

// Opens only regular files, because the paths come from the recording and may name anything.
static int open_as_target(const void *context, const char *path)
{
    const struct target *target = context;
    struct stat status;
    int file = target_open_path(target, path, O_PATH);
    if (file < 0)
        return -1;
    bool is_regular = fstat(file, &status) == 0 && S_ISREG(status.st_mode);
    (void)close(file);
    return is_regular ? target_open_path(target, path, O_RDONLY | O_NONBLOCK | O_NOCTTY) : -1;
}

static void keep_copying(void *context)
{
    struct attachment *attachment = context;
    if (attachment->mirror && attachment->state == ATTACHMENT_LIVE &&
        !mirror_copy(attachment->mirror, MIRROR_SOME, &attachment->breakage))
        attachment->state = ATTACHMENT_BROKEN;
}

static bool open_mirror(struct attachment *attachment, const struct message_started *started,
                        struct error *error)
{
    struct mirror_plan plan = {.target = &attachment->target,
                               .source = attachment->client.descriptor,
                               .recording = attachment->request.recording,
                               .pid = started->pid,
                               .started_unix_ns = started->started_unix_ns,
                               .max_bytes = attachment->request.max_bytes};
    attachment->client.descriptor = -1;
    attachment->mirror = mirror_open(&plan, error);
    return attachment->mirror && mirror_copy(attachment->mirror, MIRROR_SOME, error);
}

// After one walk has failed, another would only pause the program for nothing.
static void walk_if_wanted(struct attachment *attachment)
{
    struct error error;
    if (!attachment->request.heap.is_wanted || attachment->has_failed_walk)
        return;
    attachment->has_failed_walk =
        !attachment_walk(&attachment->client, &attachment->waiter, &attachment->walks, &error);
    if (attachment->has_failed_walk)
        warnings_add(&attachment->warnings, "%s", error.message);
}

bool attachment_look_back(struct attachment *attachment, struct error *error)
{
    // The walk goes first, because it gives the earlier methods with their IL.
    walk_if_wanted(attachment);
    bool is_done = attachment->is_joined ||
                   attachment_list_earlier(&attachment->client, &attachment->waiter,
                                           attachment->request.earlier, &attachment->left_out,
                                           &attachment->warnings, error);
    (void)buffer_text(&attachment->left_out);
    return is_done;
}

static bool begin(struct attachment *attachment, struct error *error)
{
    struct control_client *client = &attachment->client;
    struct waiter *waiter = &attachment->waiter;
    uint64_t wanted = attachment->request.features;
    struct message_started started;
    client->socket = agent_loading_connect(waiter, &attachment->folder, error);
    if (client->socket < 0 ||
        !attachment_greet(client, waiter, &attachment->is_notification_only, error) ||
        !attachment_start(client, waiter, wanted, attachment->request.max_bytes, &started, error))
        return false;
    attachment->is_joined = started.is_joined;
    attachment->started_unix_ns = started.started_unix_ns;
    buffer_append_span(&attachment->original, started.recording);
    (void)buffer_text(&attachment->original);

    if (attachment->is_notification_only)
        wanted &= ~(uint64_t)FEATURE_HOOKS;
    if (attachment->request.ignores_hooks)
        wanted ^= (wanted ^ started.features) & FEATURE_HOOKS;
    if ((started.is_joined &&
         !attachment_compare_features(&attachment->target, wanted, started.features,
                                      &attachment->warnings, error)) ||
        !open_mirror(attachment, &started, error))
        return false;
    return attachment->request.heap.is_wanted || attachment_look_back(attachment, error);
}

struct attachment *attachment_open(const struct target *target,
                                   const struct attachment_request *request, struct error *error)
{
    struct attachment *attachment = malloc(sizeof *attachment);
    if (!attachment) {
        (void)error_out_of_memory(error);
        return NULL;
    }
    *attachment = (struct attachment){
        .target = *target,
        .request = *request,
        .waiter = {.target = &attachment->target},
        .walks = {.recording = request->recording, .options = request->heap},
        .folder = {.parent = -1},
        .client = CONTROL_CLIENT_CLOSED,
        .mounts = process_hold_mounts(target->process),
    };
    attachment->target.is_interrupted = request->is_interrupted;
    attachment->client.meanwhile = keep_copying;
    attachment->client.context = attachment;
    if (begin(attachment, error)) {
        file_open_through(open_as_target, target);
        return attachment;
    }
    mirror_discard(attachment->mirror);
    attachment->mirror = NULL;
    attachment_close(attachment);
    return NULL;
}

static void note_hang_up(struct attachment *attachment)
{
    for (int i = 0; i < DYING_TICKS && target_is_alive(&attachment->target); i++)
        (void)poll(NULL, 0, WAITER_TICK_MS);
    attachment->state =
        target_is_alive(&attachment->target) ? ATTACHMENT_BROKEN : ATTACHMENT_PROCESS_ENDED;
    (void)error_set(&attachment->breakage,
                    "the agent in process %d hung up, so the recording ends early.\n"
                    "The program may have closed the agent's socket. Attach again.",
                    attachment->target.pid);
}

enum attachment_state attachment_pump(struct attachment *attachment, struct error *error)
{
    keep_copying(attachment);
    // The socket may stay open after the process has ended, if a child that it forked holds it.
    if (attachment->state == ATTACHMENT_LIVE &&
        (!control_client_is_connected(&attachment->client) ||
         !target_is_alive(&attachment->target)))
        note_hang_up(attachment);
    if (attachment->state == ATTACHMENT_BROKEN)
        *error = attachment->breakage;
    return attachment->state;
}

bool attachment_collect(struct attachment *attachment, unsigned seconds,
                        void (*on_long_wait)(const struct message_collecting *plan),
                        struct error *error)
{
    struct message request = {.type = MESSAGE_COLLECT, .patience_ns = seconds * NS_PER_SECOND};
    struct message reply;
    waiter_begin(&attachment->waiter, "collect its garbage", COLLECT_SECONDS);
    while (control_client_ask(&attachment->client, &request, MESSAGE_COLLECTING,
                              &attachment->waiter, &reply, error)) {
        if (!reply.collecting.goes_on) {
            walk_if_wanted(attachment);
            return true;
        }
        if (on_long_wait && reply.collecting.wait_ns > LONG_WAIT_NS) {
            on_long_wait(&reply.collecting);
            on_long_wait = NULL;
        }
        keep_copying(attachment);
        if (!waiter_pause(&attachment->waiter, error))
            break;
    }
    return false;
}

bool attachment_probe(struct attachment *attachment, const struct message_probe *request,
                      struct message_probed *answer, struct error *error)
{
    struct message reply;
    waiter_begin(&attachment->waiter, "place the probes", PROBE_SECONDS);
    if (!control_client_ask(&attachment->client,
                            &(struct message){.type = MESSAGE_PROBE, .probe = *request},
                            MESSAGE_PROBED, &attachment->waiter, &reply, error))
        return false;
    *answer = reply.probed;
    return true;
}

// Adds what the agent could not write: this command's warnings, and the end of the copy. The
// agent's own recording does not end if it has other clients, or if it began at launch.
static void add_closing_records(struct attachment *attachment, bool is_detached)
{
    uint64_t now = clock_ns(CLOCK_REALTIME);
    uint64_t time_ns = now > attachment->started_unix_ns ? now - attachment->started_unix_ns : 0;
    for (size_t i = 0; i < attachment->warnings.count; i++)
        mirror_add(attachment->mirror,
                   &(struct record){.type = RECORD_NOTICE,
                                    .notice = {.text = span_of(attachment->warnings.items[i])}});
    if (is_detached && !mirror_has_end(attachment->mirror))
        mirror_add(attachment->mirror, &(struct record){.type = RECORD_END, .end = {time_ns, 1}});
}

// The agent deletes its spool when its last client has gone. If the process has ended, this command
// must delete it instead.
static void leave(struct attachment *attachment)
{
    mirror_close(attachment->mirror);
    attachment->mirror = NULL;
    control_client_close(&attachment->client);
    if (!target_is_alive(&attachment->target))
        control_folder_remove(&attachment->folder, &attachment->target);
}

static bool store_sources(const struct attachment *attachment, struct error *error)
{
    struct recording recording;
    bool is_stored = recording_open(&recording, attachment->request.recording, error) &&
                     sites_store(&recording, error);
    recording_close(&recording);
    return is_stored;
}

bool attachment_finish(struct attachment *attachment, struct error *error)
{
    struct message reply;
    waiter_begin(&attachment->waiter, "end the recording", STOP_SECONDS);
    bool is_whole = attachment->state != ATTACHMENT_LIVE ||
                    control_client_ask(&attachment->client, &(struct message){.type = MESSAGE_STOP},
                                       MESSAGE_DONE, &attachment->waiter, &reply, error);
    bool is_alive = target_is_alive(&attachment->target);
    enum mirror_extent extent = is_whole ? MIRROR_ALL : MIRROR_STALLED;
    is_whole |= !is_alive;
    struct error later;
    is_whole &= mirror_copy(attachment->mirror, is_alive ? extent : MIRROR_FINAL,
                            is_whole ? error : &later);
    add_closing_records(attachment, is_alive);
    leave(attachment);
    return store_sources(attachment, is_whole ? error : &later) && is_whole;
}

void attachment_close(struct attachment *attachment)
{
    if (!attachment)
        return;
    file_open_through(NULL, NULL);
    leave(attachment);
    control_folder_close(&attachment->folder);
    if (attachment->mounts >= 0)
        (void)close(attachment->mounts);
    walk_receiver_free(&attachment->walks);
    buffer_free(&attachment->original);
    buffer_free(&attachment->left_out);
    warnings_free(&attachment->warnings);
    free(attachment);
}

bool attachment_is_joined(const struct attachment *attachment)
{
    return attachment->is_joined;
}

const char *attachment_original(const struct attachment *attachment)
{
    const struct buffer *path = &attachment->original;
    return path->size && !path->failed ? (const char *)path->data : NULL;
}

const char *attachment_warning(const struct attachment *attachment, size_t index)
{
    if (index < attachment->warnings.count)
        return attachment->warnings.items[index];
    // The remaining sentences are not among `warnings`, because the agent itself puts them into the
    // recording.
    index -= attachment->warnings.count;
    if (attachment->left_out.size && !attachment->left_out.failed && index-- == 0)
        return (const char *)attachment->left_out.data;
    if (index == 0 && attachment->is_notification_only)
        return "another profiler is loaded, so the agent works beside it without its hooks: "
               "creators are first uses, and the tokens in dynamic IL have no names.";
    return NULL;
}
