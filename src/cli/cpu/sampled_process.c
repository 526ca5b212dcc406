#include "cli/cpu/sampled_process.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

// Each such share of the file halves the rate, and so covers twice as long as the share before.
enum {
    SHARES = 16
};

void sampled_process_free(struct sampled_process *process)
{
    library_map_free(&process->libraries);
    buffer_free(&process->waiting);
    buffer_free(&process->path);
    sample_encoder_free(&process->encoder);
}

void sampled_process_add(struct sampled_process *process, const struct sampler_event *sample,
                         uint64_t unix_ns)
{
    buffer_append_u64(&process->waiting, unix_ns);
    buffer_append_counted(&process->waiting, sample->chain);
}

static uint64_t encode_chain(struct sampled_process *process, struct span chain)
{
    uint64_t frame = 0;
    struct span library = {0};
    for (size_t i = chain.size / sizeof(uint64_t); i--;) {
        uint64_t address = 0;
        memcpy(&address, chain.data + i * sizeof address, sizeof address);
        // A return address may lie just past the end of its method.
        address -= i > 0;
        struct span outer = library;
        library = library_map_find(&process->libraries, address);
        if (!library.size)
            frame =
                sample_encoder_frame(&process->encoder, frame, sample_place_of_address(address));
        else if (!span_equals(library, outer))
            frame = sample_encoder_frame(&process->encoder, frame,
                                         sample_encoder_library(&process->encoder, library));
    }
    return frame;
}

// Work that repeats in step with every nth sample would be seen always or never. A multiple of the
// golden ratio keeps one in n without such a rhythm.
static bool is_kept(uint64_t number, unsigned halvings)
{
    return !halvings || (number * UINT64_C(0x9E3779B97F4A7C15)) >> (64 - halvings) == 0;
}

static int append(const char *path, bool is_first, struct span bytes)
{
    int file =
        open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | (is_first ? O_CREAT | O_EXCL : 0),
             0600);
    if (file < 0)
        return errno;
    ssize_t written = write(file, bytes.data, bytes.size);
    int cause = written < 0 ? errno : (size_t)written < bytes.size ? ENOSPC : 0;
    (void)close(file);
    return cause;
}

int sampled_process_store(struct sampled_process *process, uint64_t most_bytes)
{
    if (!process->path.size || process->has_stopped ||
        (process->written_bytes && !process->waiting.size && !process->lost)) {
        buffer_clear(&process->waiting);
        return 0;
    }
    unsigned halvings = (unsigned)(process->written_bytes / (most_bytes / SHARES + 1));
    for (struct reader waiting = reader_of(buffer_span(&process->waiting));
         reader_left(&waiting);) {
        uint64_t unix_ns = reader_u64(&waiting);
        struct span chain = reader_counted(&waiting);
        // The host runs for a moment before the runtime loads the agent.
        if (chain.size && unix_ns >= process->started_unix_ns && is_kept(process->seen++, halvings))
            sample_encoder_add(&process->encoder, unix_ns - process->started_unix_ns,
                               encode_chain(process, chain));
    }
    struct buffer bytes = {0};
    bool is_first = !process->written_bytes;
    sample_encoder_flush(&process->encoder, is_first, (uint64_t)SAMPLER_INTERVAL_NS << halvings,
                         process->lost, &bytes);
    process->written_bytes += bytes.size;
    int cause = bytes.failed || process->waiting.failed ? ENOMEM
                : process->written_bytes > most_bytes
                    ? EFBIG
                    : append(buffer_text(&process->path), is_first, buffer_span(&bytes));
    process->has_stopped = cause != 0;
    process->lost = 0;
    buffer_clear(&process->waiting);
    buffer_free(&bytes);
    return cause;
}
