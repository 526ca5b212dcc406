#include "cli/heap/walk_receiver.h"

#include "analysis/heap/holdings.h"
#include "base/clock.h"
#include "base/hash.h"
#include "cli/common/message.h"
#include "os/atomic_file.h"
#include "os/free_memory.h"
#include "record/layout.h"
#include "view/units.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

#define DEFAULT_LIMIT_BYTES (UINT64_C(1) << 30)
#define NOTABLE_PAUSE_NS (100 * NS_PER_MS)
// Twice what docs/performance.md gives for small objects, since real ones lie further apart.
#define USUAL_NS_PER_BYTE 2.0

enum {
    // What this command needs for each byte of such a heap, with room to spare.
    BYTES_PER_HEAP_BYTE = 4,
    NAMES_BYTES = 256 * 1024 * 1024, // the most that a stream has beyond its objects
    READ_BYTES = 256 * 1024,
    TICK_MS = 100
};

struct walked_process {
    struct walk_history history;
    double ns_per_byte;
    uint64_t announced_ns;
};

struct walk {
    struct walk_receiver *receiver;
    int socket;
    struct walk_plan plan;
    uint64_t most_bytes;
    struct walked_process *process;
    struct buffer stream;
    struct error *error;
};

// Reads until the stream has `size` bytes, or ends.
static bool receive(struct walk *walk, uint64_t size)
{
    struct buffer *stream = &walk->stream;
    while (stream->size < size) {
        size_t held = stream->size;
        size_t wanted = size - held < READ_BYTES ? size - held : READ_BYTES;
        void *room = buffer_extend(stream, wanted);
        if (!room)
            return error_out_of_memory(walk->error);
        ssize_t got = recv(walk->socket, room, wanted, MSG_DONTWAIT);
        bool must_wait = got < 0 && (errno == EAGAIN || errno == EINTR);
        buffer_truncate(stream, held + (got > 0 ? (size_t)got : 0));
        if (got <= 0 && !must_wait)
            break;
        if (must_wait && poll(&(struct pollfd){walk->socket, POLLIN, 0}, 1, TICK_MS) <= 0 &&
            !walk->receiver->may_go_on(walk->receiver->context, walk->error))
            return false;
    }
    return true;
}

static bool fail_as_cut_short(const struct walk *walk)
{
    return error_set(walk->error, "the walk of the heap was given up, because the process ended or "
                                  "jitledger did not keep up with it. "
                                  "Try again when the machine is less busy.");
}

static bool find_process(struct walk *walk)
{
    struct map_slot *slot = map_insert(&walk->receiver->processes,
                                       hash_pair(walk->plan.pid, walk->plan.started_unix_ns));
    if (slot && !slot->pointer && (slot->pointer = calloc(1, sizeof *walk->process)))
        ((struct walked_process *)slot->pointer)->ns_per_byte = USUAL_NS_PER_BYTE;
    walk->process = slot ? slot->pointer : NULL;
    if (!walk->process)
        (void)error_out_of_memory(walk->error);
    return walk->process != NULL;
}

// It is said again only when it has doubled.
static void announce(const struct walk *walk)
{
    const struct walk_plan *plan = &walk->plan;
    struct walked_process *process = walk->process;
    uint64_t bytes = plan->heap_bytes < walk->most_bytes ? plan->heap_bytes : walk->most_bytes;
    uint64_t pause_ns = (uint64_t)((double)bytes * process->ns_per_byte) + NS_PER_MS;
    if (process->announced_ns &&
        (pause_ns < 2 * process->announced_ns || pause_ns < NOTABLE_PAUSE_NS))
        return;
    process->announced_ns = pause_ns;
    cli_warn("walking the heap of process %" PRIu64 " (%s%s), which pauses it for %s %s.",
             plan->pid, plan->is_upper_bound ? "under " : "", units_bytes(plan->heap_bytes).text,
             plan->is_upper_bound ? "at most about" : "about", units_duration(pause_ns).text);
}

// Running out of memory here could get the service killed, if it is in the same container.
static uint64_t choose_limit(const struct heap_options *options)
{
    uint64_t affordable =
        options->limit_bytes ? options->limit_bytes : free_memory_bytes() / BYTES_PER_HEAP_BYTE;
    return options->limit_bytes || affordable < DEFAULT_LIMIT_BYTES ? affordable
                                                                    : DEFAULT_LIMIT_BYTES;
}

static bool take_stream(struct walk *walk)
{
    if (!receive(walk, sizeof walk->plan))
        return false;
    if (walk->stream.size < sizeof walk->plan)
        return fail_as_cut_short(walk);
    memcpy(&walk->plan, walk->stream.data, sizeof walk->plan);
    buffer_clear(&walk->stream);
    if (!find_process(walk))
        return false;
    walk->most_bytes = choose_limit(&walk->receiver->options);
    announce(walk);
    (void)send(walk->socket, &walk->most_bytes, sizeof walk->most_bytes,
               MSG_NOSIGNAL | MSG_DONTWAIT);
    return receive(walk, 2 * walk->most_bytes + NAMES_BYTES);
}

static bool refuse_size(const struct walk *walk, const struct walk_end *end)
{
    bool is_for_memory =
        !walk->receiver->options.limit_bytes && walk->most_bytes < DEFAULT_LIMIT_BYTES;
    double bytes = (double)(end->heap_bytes < UINT64_MAX / 8 ? end->heap_bytes : UINT64_MAX / 8);
    return error_set(walk->error,
                     "the heap of process %" PRIu64
                     " was not walked: it has %s, and %s %s. A walk would pause it for about %s, "
                     "and take up to %s of memory here. To insist, give --heap-limit %" PRIu64 "M.",
                     walk->plan.pid, units_bytes(end->heap_bytes).text,
                     is_for_memory ? "the free memory is enough for" : "the limit is",
                     units_bytes(walk->most_bytes).text,
                     units_duration((uint64_t)(bytes * USUAL_NS_PER_BYTE)).text,
                     units_bytes((uint64_t)bytes * BYTES_PER_HEAP_BYTE).text,
                     (uint64_t)(bytes * 1.5) / 1000000 + 1);
}

static bool store(const struct walk *walk, const struct heap_graph *graph)
{
    struct buffer contents = {0};
    struct buffer path = {0};
    buffer_printf(&path, "%s/" PROCESS_FOLDER_FORMAT "/" HEAP_FILE, walk->receiver->recording,
                  (unsigned long long)walk->plan.pid,
                  (unsigned long long)walk->plan.started_unix_ns);
    int cause = holdings_encode(graph, &walk->process->history, &contents) && !path.failed
                    ? atomic_file_save(buffer_text(&path), 0600, buffer_span(&contents))
                    : ENOMEM;
    if (cause)
        (void)error_set(walk->error, "what the walk of the heap found could not be kept in %s: %s.",
                        buffer_text(&path), strerror(cause));
    buffer_free(&contents);
    buffer_free(&path);
    return !cause;
}

static enum walk_receipt use_graph(const struct walk *walk, const struct heap_graph *graph)
{
    const struct walk_end *end = &graph->end;
    if (end->outcome == WALK_WHOLE) {
        double ns_per_byte = (double)end->pause_ns / ((double)end->heap_bytes + 1);
        walk->process->ns_per_byte =
            ns_per_byte < USUAL_NS_PER_BYTE * 4 ? ns_per_byte : USUAL_NS_PER_BYTE * 4;
        return store(walk, graph) ? WALK_STORED : WALK_FAILED;
    }
    if (end->outcome == WALK_TOO_LARGE)
        (void)refuse_size(walk, end);
    else if (end->outcome == WALK_PUT_OFF)
        (void)error_set(walk->error, "the heap was not walked, because the program was in a no-GC "
                                     "region or in a collection of its own. Try again later.");
    else
        (void)error_set(walk->error,
                        "the agent could not read the heap of process %" PRIu64
                        ". It may be short of memory, or have a garbage collector of its own; use "
                        "--gc instead.",
                        walk->plan.pid);
    return end->outcome == WALK_PUT_OFF ? WALK_MAY_COME_LATER : WALK_FAILED;
}

enum walk_receipt walk_receive(struct walk_receiver *receiver, int socket, struct error *error)
{
    struct walk walk = {.receiver = receiver, .socket = socket, .error = error};
    struct heap_graph graph = {0};
    enum walk_receipt receipt = WALK_FAILED;
    if (take_stream(&walk)) {
        enum graph_reading reading = heap_graph_read(&graph, buffer_span(&walk.stream));
        if (reading == GRAPH_READ)
            receipt = use_graph(&walk, &graph);
        else
            (void)(reading == GRAPH_MALFORMED ? fail_as_cut_short(&walk)
                                              : error_out_of_memory(error));
    }
    heap_graph_free(&graph);
    buffer_free(&walk.stream);
    return receipt;
}

void walk_receiver_free(struct walk_receiver *receiver)
{
    for (const struct map_slot *slot = NULL; (slot = map_next(&receiver->processes, slot));)
        if (slot->pointer)
            walk_history_free(&((struct walked_process *)slot->pointer)->history);
    map_free_with_values(&receiver->processes);
}
