#include "diagnostics/rundown_session.h"

#include "base/clock.h"
#include "diagnostics/ipc.h"

#include <unistd.h>

enum {
    // The runtime holds the whole list before it sends any of it. This is only a limit: it
    // allocates no more than the list needs.
    BUFFER_MEGABYTES = 256,
    FORMAT_NETTRACE = 1,
    LEVEL_CRITICAL = 1,
    KEYWORD_JIT = 0x10,
    KEYWORD_END_ENUMERATION = 0x100,
    REPLY_SECONDS = 10,
    SILENCE_SECONDS = 60,
    MOST_SECONDS = 300,
    CHUNK_BYTES = 64 * 1024,
};

static void encode_start(enum ipc_command command, struct silent_provider provider,
                         struct buffer *request)
{
    buffer_append_u32(request, BUFFER_MEGABYTES);
    buffer_append_u32(request, FORMAT_NETTRACE);
    if (command == IPC_COLLECT_TRACING_4) {
        buffer_append_u64(request, KEYWORD_JIT | KEYWORD_END_ENUMERATION);
        buffer_append_u8(request, false); // no stacks
    } else {
        buffer_append_u8(request, true); // the full rundown, with IL maps and modules
    }
    buffer_append_u32(request, 1);
    buffer_append_u64(request, provider.keywords);
    buffer_append_u32(request, LEVEL_CRITICAL);
    (void)ipc_append_string(request, provider.name);
    buffer_append_u32(request, 0); // its arguments
}

// Returns the connection on which the events will come, or -1. The reply holds the session's id.
static int start_with(const struct target *target, enum ipc_command command,
                      struct silent_provider provider, struct ipc_reply *reply, struct error *error)
{
    struct buffer request = {0};
    encode_start(command, provider, &request);
    int stream = ipc_send(target, command, &request, error);
    buffer_free(&request);
    if (stream < 0)
        return -1;
    if (ipc_receive(target, stream, REPLY_SECONDS, reply, error)) {
        if (!reply->status && reply->payload.size == sizeof(uint64_t))
            return stream;
        error_set(error,
                  "the runtime would not list its methods (status 0x%08X). It allows 64 tracing "
                  "sessions at a time.",
                  reply->status);
    }
    (void)close(stream);
    return -1;
}

static bool drain(const struct target *target, int stream, struct rundown *rundown,
                  struct error *error)
{
    uint64_t end_ns = clock_ns(CLOCK_MONOTONIC) + MOST_SECONDS * NS_PER_SECOND;
    for (;;) {
        uint8_t chunk[CHUNK_BYTES];
        uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + SILENCE_SECONDS * NS_PER_SECOND;
        ssize_t size = ipc_read(target, stream, chunk, sizeof chunk,
                                deadline_ns < end_ns ? deadline_ns : end_ns, error);
        if (size < 0)
            return false;
        if (size == 0 || !rundown_push(rundown, (struct span){chunk, (size_t)size}))
            return rundown_check(rundown, error);
    }
}

bool rundown_list_dynamic_methods(const struct target *target, struct silent_provider provider,
                                  rundown_visitor *visit, void *context, struct error *error)
{
    struct ipc_reply reply = {0};
    int stream = start_with(target, IPC_COLLECT_TRACING_4, provider, &reply, error);
    // .NET 8 lacks that command.
    if (stream < 0 && reply.status)
        stream = start_with(target, IPC_COLLECT_TRACING_2, provider, &reply, error);
    // The runtime answers the stop only after the list has been read, so the answer is received
    // last.
    int stop = stream < 0 ? -1 : ipc_send(target, IPC_STOP_TRACING, &reply.payload, error);

    struct rundown rundown;
    rundown_init(&rundown, visit, context);
    bool is_whole = stop >= 0 && drain(target, stream, &rundown, error);
    rundown_free(&rundown);
    if (stream >= 0)
        (void)close(stream);
    if (is_whole) {
        struct error ignored;
        (void)ipc_receive(target, stop, REPLY_SECONDS, &reply, &ignored);
    }
    if (stop >= 0)
        (void)close(stop);
    buffer_free(&reply.payload);
    return is_whole;
}
