#include "diagnostics/runtime.h"

#include "base/reader.h"
#include "diagnostics/ipc.h"

#include <unistd.h>

enum {
    DESCRIBE_SECONDS = 5,
    // How long the runtime may wait for a background collection before it gives up on the attach.
    ATTACH_PATIENCE_MS = 10000,
    ATTACH_SECONDS = 20
};

static bool ask(const struct target *target, enum ipc_command command, const struct buffer *payload,
                unsigned seconds, struct ipc_reply *reply, struct error *error)
{
    int connection = ipc_send(target, command, payload, error);
    if (connection < 0)
        return false;
    bool is_answered = ipc_receive(target, connection, seconds, reply, error);
    (void)close(connection);
    return is_answered;
}

bool runtime_describe(const struct target *target, struct runtime_facts *facts, struct error *error)
{
    *facts = (struct runtime_facts){0};
    struct ipc_reply reply = {0};
    bool is_known =
        ask(target, IPC_PROCESS_INFO_2, &(struct buffer){0}, DESCRIBE_SECONDS, &reply, error);
    if (is_known && (reply.status || !ipc_decode_process_info(buffer_span(&reply.payload), facts)))
        is_known = error_set(error,
                             "the runtime of process %d did not describe itself (status 0x%08X).\n"
                             "Check that it is .NET 8 or later.",
                             target->pid, reply.status);
    buffer_free(&reply.payload);
    return is_known;
}

bool runtime_attach_profiler(const struct target *target, const char *class_id, const char *path,
                             uint32_t *status, struct error *error)
{
    struct buffer request = {0};
    struct ipc_reply reply = {0};
    buffer_append_u32(&request, ATTACH_PATIENCE_MS);
    bool is_answered = false;
    if (!ipc_append_guid(&request, class_id)) {
        error_set(error, "'%s' is not a profiler's class id.", class_id);
    } else if (!ipc_append_string(&request, path)) {
        error_set(error,
                  "the runtime cannot load '%s', because that path is not UTF-8.\n"
                  "Move jitledger to a path that is.",
                  path);
    } else {
        buffer_append_u32(&request, 0); // no client data
        is_answered = ask(target, IPC_ATTACH_PROFILER, &request, ATTACH_SECONDS, &reply, error);
    }
    struct reader result = reader_of(buffer_span(&reply.payload));
    *status = is_answered ? reader_u32(&result) : 0;
    buffer_free(&request);
    buffer_free(&reply.payload);
    return is_answered;
}
