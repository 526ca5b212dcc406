#include "analysis/program_files.h"

#include "record/folder.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

struct span path_base_name(struct span path)
{
    for (size_t i = path.size; i > 0; i--)
        if (path.data[i - 1] == '/' || path.data[i - 1] == '\\')
            return (struct span){path.data + i, path.size - i};
    return path;
}

int file_open_beside(struct span neighbour, struct span stem, const char *extension, size_t *size)
{
    const uint8_t *slash = neighbour.size ? memrchr(neighbour.data, '/', neighbour.size) : NULL;
    if (!slash || !stem.size)
        return -1;
    struct buffer folder = {0};
    struct buffer name = {0};
    buffer_append(&folder, neighbour.data, (size_t)(slash - neighbour.data));
    buffer_append_span(&name, stem);
    buffer_append_text(&name, extension);
    int file = folder_open_file(buffer_text(&folder), buffer_text(&name));
    buffer_free(&folder);
    buffer_free(&name);
    if (file < 0)
        return -1;

    struct stat status;
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0) {
        *size = (size_t)status.st_size;
        return file;
    }
    (void)close(file);
    return -1;
}

bool file_read(int file, size_t offset, size_t size, struct buffer *out)
{
    buffer_clear(out);
    uint8_t *bytes = size ? buffer_extend(out, size) : NULL;
    for (size_t done = 0; bytes && done < size;) {
        ssize_t length =
            TEMP_FAILURE_RETRY(pread(file, bytes + done, size - done, (off_t)(offset + done)));
        if (length <= 0)
            return false;
        done += (size_t)length;
    }
    return bytes != NULL;
}
