#include "diagnostics/runtime.h"

#include "base/reader.h"
#include "base/utf16.h"
#include "diagnostics/ipc.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    DESCRIBE_SECONDS = 5,
    // How long the runtime may wait for a background collection before it gives up on the attach.
    ATTACH_TIMEOUT_MS = 10000,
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

static struct span take_string(struct reader *reader)
{
    return reader_take(reader, (uint64_t)reader_u32(reader) * sizeof(uint16_t));
}

static void copy_string(struct span units, char *out, size_t capacity)
{
    struct buffer text = {0};
    utf16_to_utf8(&text, units.data, units.size / sizeof(uint16_t));
    (void)snprintf(out, capacity, "%s", buffer_text(&text));
    buffer_free(&text);
}

bool runtime_decode_facts(struct span payload, struct runtime_facts *facts)
{
    struct reader reader = reader_of(payload);
    (void)reader_take(&reader, sizeof(uint64_t) + IPC_GUID_BYTES); // the pid and a cookie
    (void)take_string(&reader);                                    // the command line
    (void)take_string(&reader);                                    // the operating system
    copy_string(take_string(&reader), facts->architecture, sizeof facts->architecture);
    copy_string(take_string(&reader), facts->entry_assembly, sizeof facts->entry_assembly);
    copy_string(take_string(&reader), facts->version, sizeof facts->version);
    facts->version[strcspn(facts->version, "+")] = '\0';
    facts->major = (unsigned)strtoul(facts->version, NULL, 10);
    return !reader.failed;
}

bool runtime_describe(const struct target *target, struct runtime_facts *facts, struct error *error)
{
    *facts = (struct runtime_facts){0};
    struct ipc_reply reply = {0};
    bool is_known =
        ask(target, IPC_PROCESS_INFO_2, &(struct buffer){0}, DESCRIBE_SECONDS, &reply, error);
    if (is_known && (reply.status || !runtime_decode_facts(buffer_span(&reply.payload), facts)))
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
    buffer_append_u32(&request, ATTACH_TIMEOUT_MS);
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
