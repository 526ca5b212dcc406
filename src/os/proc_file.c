#include "os/proc_file.h"

#include "base/files.h"

#include <fcntl.h>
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
    return folder_list(openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

struct span proc_undeleted_path(const char *path)
{
    static const char mark[] = " (deleted)";
    struct span whole = span_of(path);
    if (whole.size >= strlen(mark) && strcmp(path + whole.size - strlen(mark), mark) == 0)
        whole.size -= strlen(mark);
    return whole;
}
