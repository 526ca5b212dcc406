#include "diagnostics/proc.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_BYTES = 16 * 1024 * 1024
};

bool proc_read(int folder, const char *name, struct buffer *out)
{
    buffer_clear(out);
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    uint8_t chunk[4096];
    ssize_t size = 0;
    while (out->size < MOST_BYTES && (size = read(file, chunk, sizeof chunk)) > 0)
        buffer_append(out, chunk, (size_t)size);
    (void)close(file);
    (void)buffer_text(out);
    if (out->failed)
        out->size = 0;
    return size == 0 && !out->failed;
}

FILE *proc_open(int folder, const char *name)
{
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC);
    FILE *stream = file < 0 ? NULL : fdopen(file, "r");
    if (file >= 0 && !stream)
        (void)close(file);
    return stream;
}

DIR *proc_list(int parent, const char *name)
{
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = folder < 0 ? NULL : fdopendir(folder);
    if (folder >= 0 && !listing)
        (void)close(folder);
    return listing;
}

const char *proc_field(const char *status, const char *name)
{
    char label[32];
    (void)snprintf(label, sizeof label, "\n%s:", name);
    const char *found = strstr(status, label);
    return found ? found + strlen(label) : "";
}

bool proc_take_number(const char **text, uint64_t *number)
{
    const char *start = *text + strspn(*text, " \t");
    if (*start < '0' || *start > '9')
        return false;
    char *end = NULL;
    *number = strtoull(start, &end, 10);
    *text = end;
    return true;
}

const char *proc_next_text(const struct buffer *texts, const char *previous)
{
    const char *first = (const char *)texts->data;
    size_t offset = previous ? (size_t)(previous - first) + strlen(previous) + 1 : 0;
    return offset < texts->size ? first + offset : NULL;
}

const char *path_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
