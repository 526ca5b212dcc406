#include "export/output.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    WORTH_A_WRITE = 256 * 1024
};

static const char *remedy_for(int failure)
{
    switch (failure) {
    case EISDIR:
        return "Give the name of a file in it.";
    case ENOENT:
    case ENOTDIR:
        return "Create its folder first.";
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return "Make room, choose another disk, or select less with --pid, --since and --until.";
    case EPIPE:
        return "Its reader has gone; look for that program's own error.";
    default:
        return "Choose a folder that you may write.";
    }
}

static bool explain(const struct output *output, struct error *error)
{
    if (output->failure == ENOMEM)
        return error_out_of_memory(error);
    return error_set(error, "cannot write %s: %s.\n%s", output->name, strerror(output->failure),
                     remedy_for(output->failure));
}

bool output_open(struct output *output, const char *path, unsigned flags, struct error *error)
{
    mode_t mode = flags & OUTPUT_PRIVATE ? 0600 : 0666;
    bool is_appending = flags & OUTPUT_APPENDING;
    *output = (struct output){.name = path};
    output->failure = is_appending ? 0 : atomic_file_open(&output->file, path, mode);
    if (is_appending || output->failure == ESPIPE) {
        int how = O_WRONLY | O_CLOEXEC | O_NOCTTY | (is_appending ? O_CREAT | O_APPEND : 0);
        output_open_stream(output, open(path, how, mode), path);
        output->failure = output->file.descriptor < 0 ? errno : 0;
        output->is_appending = is_appending && lseek(output->file.descriptor, 0, SEEK_END) >= 0;
    }
    return !output->failure || explain(output, error);
}

void output_open_stream(struct output *output, int descriptor, const char *name)
{
    *output = (struct output){.name = name, .file.descriptor = descriptor, .is_stream = true};
}

static int write_pending(const struct output *output)
{
    int descriptor = output->file.descriptor;
    off_t size = output->is_appending ? lseek(descriptor, 0, SEEK_END) : -1;
    int failure = descriptor_write_whole(descriptor, buffer_span(&output->pending));
    if (failure && size >= 0)
        (void)!ftruncate(descriptor, size);
    return failure;
}

bool output_flush(struct output *output)
{
    if (!output->failure)
        output->failure = output->pending.failed ? ENOMEM : write_pending(output);
    buffer_truncate(&output->pending, 0);
    return !output->failure;
}

bool output_drain(struct output *output)
{
    bool can_wait = output->pending.size < WORTH_A_WRITE && !output->pending.failed;
    return can_wait ? !output->failure : output_flush(output);
}

bool output_finish(struct output *output, struct error *error)
{
    if (output_flush(output) && !output->is_stream)
        output->failure = atomic_file_publish(&output->file);
    output_discard(output);
    return !output->failure || explain(output, error);
}

void output_discard(struct output *output)
{
    buffer_free(&output->pending);
    if (!output->is_stream)
        atomic_file_discard(&output->file);
}
