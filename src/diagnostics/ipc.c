#include "diagnostics/ipc.h"

#include "base/clock.h"
#include "base/reader.h"
#include "base/utf16.h"
#include "diagnostics/runtime_socket.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static const char magic[14] = "DOTNET_IPC_V1";

enum {
    REPLY_SET = 0xFF,
    REPLY_OK = 0x00,
    REPLY_REFUSAL = 0xFF,
    POLL_MS = 250
};

bool ipc_append_string(struct buffer *out, const char *text)
{
    size_t start = out->size;
    buffer_append_u32(out, 0);
    if (!utf16_from_utf8(out, span_of(text)))
        return false;
    buffer_append_u16(out, 0);
    uint32_t units = (uint32_t)((out->size - start - sizeof units) / sizeof(uint16_t));
    if (!out->failed)
        memcpy(out->data + start, &units, sizeof units);
    return true;
}

bool ipc_append_guid(struct buffer *out, const char *text)
{
    static const char form[] = "{xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx}";
    // Where each byte's two digits are in the text. The first three groups are little-endian
    // numbers.
    static const uint8_t places[IPC_GUID_BYTES] = {7,  5,  3,  1,  12, 10, 17, 15,
                                                   20, 22, 25, 27, 29, 31, 33, 35};
    for (size_t i = 0; i < sizeof form; i++)
        if (form[i] == 'x' ? !isxdigit((unsigned char)text[i]) : text[i] != form[i])
            return false;
    for (size_t i = 0; i < IPC_GUID_BYTES; i++) {
        const char digits[] = {text[places[i]], text[places[i] + 1], '\0'};
        buffer_append_u8(out, (uint8_t)strtoul(digits, NULL, 16));
    }
    return true;
}

bool ipc_decode_header(struct span header, size_t *payload_bytes, bool *is_refusal)
{
    struct reader reader = reader_of(header);
    struct span start = reader_take(&reader, sizeof magic);
    uint16_t size = reader_u16(&reader);
    uint8_t set = reader_u8(&reader);
    uint8_t kind = reader_u8(&reader);
    (void)reader_u16(&reader);
    if (reader.failed || !span_equals(start, (struct span){(const uint8_t *)magic, sizeof magic}) ||
        size < IPC_HEADER_BYTES || set != REPLY_SET || (kind != REPLY_OK && kind != REPLY_REFUSAL))
        return false;
    *payload_bytes = (size_t)size - IPC_HEADER_BYTES;
    *is_refusal = kind == REPLY_REFUSAL;
    return true;
}

int ipc_send(const struct target *target, enum ipc_command command, const struct buffer *payload,
             struct error *error)
{
    struct buffer message = {0};
    buffer_append(&message, magic, sizeof magic);
    buffer_append_u16(&message, (uint16_t)(IPC_HEADER_BYTES + payload->size));
    buffer_append_u8(&message, (uint8_t)(command >> 8));
    buffer_append_u8(&message, (uint8_t)command);
    buffer_append_u16(&message, 0);
    buffer_append_span(&message, buffer_span(payload));
    int connection = -1;
    if (message.failed || payload->failed || message.size > UINT16_MAX)
        error_out_of_memory(error);
    else
        connection = runtime_socket_connect(target, error);
    // A new connection has buffer room for any request, so one send() is enough.
    if (connection >= 0 &&
        send(connection, message.data, message.size, MSG_NOSIGNAL) != (ssize_t)message.size) {
        error_set(error, "the runtime of process %d took no request: %s.\nTry again.", target->pid,
                  strerror(errno));
        (void)close(connection);
        connection = -1;
    }
    buffer_free(&message);
    return connection;
}

ssize_t ipc_read(const struct target *target, int connection, void *bytes, size_t size,
                 uint64_t deadline_ns, struct error *error)
{
    while (clock_ns(CLOCK_MONOTONIC) < deadline_ns) {
        ssize_t count = read(connection, bytes, size);
        if (count >= 0 || (errno != EAGAIN && errno != EINTR))
            return count < 0 ? 0 : count;
        if (target->is_interrupted && *target->is_interrupted) {
            error_set(error, "interrupted while waiting for the runtime of process %d.",
                      target->pid);
            return -1;
        }
        // The stream may not end when the target does, because a child of the target can keep the
        // connection open.
        if (poll(&(struct pollfd){connection, POLLIN, 0}, 1, POLL_MS) == 0 &&
            !target_is_alive(target))
            return 0;
    }
    error_set(error,
              "the runtime of process %d did not answer in time.\nIt serves one diagnostics tool "
              "at a time: wait for a dump or a trace to end. Check too that the process is not "
              "paused, in a debugger or starved of CPU, then try again.",
              target->pid);
    return -1;
}

static bool read_whole(const struct target *target, int connection, uint8_t *bytes, size_t size,
                       uint64_t deadline_ns, struct error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = ipc_read(target, connection, bytes + done, size - done, deadline_ns, error);
        if (count == 0)
            error_set(error,
                      "process %d closed its diagnostics connection without an answer.\n"
                      "Check that it is still running, then try again.",
                      target->pid);
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static bool fail_garbled(const struct target *target, struct error *error)
{
    return error_set(error,
                     "process %d answered on its diagnostics socket, but not as a .NET runtime "
                     "does.\nCheck that it runs on .NET 8 or later.",
                     target->pid);
}

bool ipc_receive(const struct target *target, int connection, unsigned seconds,
                 struct ipc_reply *reply, struct error *error)
{
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + seconds * NS_PER_SECOND;
    uint8_t header[IPC_HEADER_BYTES];
    size_t size = 0;
    bool is_refusal = false;
    if (!read_whole(target, connection, header, sizeof header, deadline_ns, error))
        return false;
    if (!ipc_decode_header((struct span){header, sizeof header}, &size, &is_refusal))
        return fail_garbled(target, error);
    buffer_clear(&reply->payload);
    uint8_t *payload = buffer_extend(&reply->payload, size);
    if (reply->payload.failed)
        return error_out_of_memory(error);
    if (!read_whole(target, connection, payload, size, deadline_ns, error))
        return false;
    struct reader reader = reader_of(buffer_span(&reply->payload));
    reply->status = is_refusal ? reader_u32(&reader) : 0;
    return !is_refusal || reply->status || fail_garbled(target, error);
}
