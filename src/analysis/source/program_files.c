#include "analysis/source/program_files.h"

#include "record/folder.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    BEST_DEFLATE_RATIO = 1032 // a stream that claims to expand by more is damaged
};

struct span path_base_name(struct span path)
{
    for (size_t i = path.size; i > 0; i--)
        if (path.data[i - 1] == '/' || path.data[i - 1] == '\\')
            return (struct span){path.data + i, path.size - i};
    return path;
}

struct span path_stem(struct span path)
{
    struct span name = path_base_name(path);
    const uint8_t *dot = name.size ? memrchr(name.data, '.', name.size) : NULL;
    return dot ? (struct span){name.data, (size_t)(dot - name.data)} : name;
}

char *path_of_command(const char *command)
{
    if (!*command || strchr(command, '/'))
        return realpath(command, NULL);
    char *found = NULL;
    struct buffer path = {0};
    for (const char *folder = getenv("PATH"); folder && *folder && !found;) {
        size_t length = strcspn(folder, ":");
        buffer_clear(&path);
        buffer_append(&path, length ? folder : ".", length ? length : 1);
        buffer_printf(&path, "/%s", command);
        if (access(buffer_text(&path), X_OK) == 0)
            found = realpath(buffer_text(&path), NULL);
        folder += length + (folder[length] == ':');
    }
    buffer_free(&path);
    return found;
}

static file_opener *opener;
static const void *opener_context;

void file_open_through(file_opener *open, const void *context)
{
    opener = open;
    opener_context = context;
}

static int open_in(struct buffer *folder, const char *name)
{
    if (!opener)
        return folder_open_file(buffer_text(folder), name);
    buffer_printf(folder, "/%s", name);
    return opener(opener_context, buffer_text(folder));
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
    int file = open_in(&folder, buffer_text(&name));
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
    // The size may come from a damaged file, so check it before allocating that much.
    struct stat status;
    if (fstat(file, &status) != 0 || size > (size_t)status.st_size)
        return false;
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

bool file_inflate(struct span deflated, size_t size, struct buffer *out)
{
    if (!size || size > UINT32_MAX || size / BEST_DEFLATE_RATIO > deflated.size)
        return false;
    buffer_clear(out);
    z_stream stream = {
        .next_in = (Bytef *)deflated.data,
        .avail_in = (uInt)deflated.size,
        .next_out = buffer_extend(out, size),
        .avail_out = (uInt)size,
    };
    if (!stream.next_out || inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        return false;
    bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && !stream.avail_out;
    (void)inflateEnd(&stream);
    return is_whole;
}
