#include "os/own_process.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

size_t own_command_line(uint8_t *into, size_t capacity)
{
    int descriptor = open(OWN_COMMAND_LINE_SOURCE, O_RDONLY | O_CLOEXEC);
    ssize_t size = descriptor < 0 ? 0 : read(descriptor, into, capacity);
    if (descriptor >= 0)
        (void)close(descriptor);
    if (size <= 0)
        return 0;
    if ((size_t)size == capacity && capacity >= sizeof "...")
        memset(into + size - sizeof "...", '.', sizeof "...");
    into[size - 1] = '\0';
    return (size_t)size;
}

int own_temporary_folder(struct buffer *out)
{
    struct buffer variables = {0};
    int descriptor = open("/proc/self/environ", O_RDONLY | O_CLOEXEC);
    uint8_t chunk[4096];
    ssize_t size = -1;
    while (descriptor >= 0 && (size = read(descriptor, chunk, sizeof chunk)) > 0)
        buffer_append(&variables, chunk, (size_t)size);
    int error = size < 0 && errno != ENOENT && errno != EACCES && errno != EPERM ? errno : 0;
    if (descriptor >= 0)
        (void)close(descriptor);
    const char *text = buffer_text(&variables);
    for (size_t at = 0; !variables.failed && at < variables.size && !out->size;
         at += strlen(text + at) + 1)
        if (span_starts_with(span_of(text + at), "TMPDIR=/"))
            buffer_append_text(out, text + at + strlen("TMPDIR="));
    if (!out->size)
        buffer_append_text(out, "/tmp");
    error = variables.failed ? ENOMEM : error;
    buffer_free(&variables);
    return error;
}
