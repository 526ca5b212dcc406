#include "record/seal.h"

#include "base/hash.h"
#include "base/reader.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LARGEST_SEAL = 16 * 1024 * 1024
};

void seal_encode(const char *folder, struct process_id process, struct span segments,
                 struct buffer *out)
{
    struct buffer body = {0};
    buffer_append_varint(&body, process.pid);
    buffer_append_varint(&body, process.started_unix_ns);
    for (struct reader numbers = reader_of(segments); reader_left(&numbers);) {
        uint64_t number = reader_u64(&numbers);
        uint64_t size = 0;
        if (folder_measure_segment(folder, number, &size)) {
            buffer_append_varint(&body, number);
            buffer_append_varint(&body, size);
        }
    }
    buffer_append_u64(out, hash_bytes(buffer_span(&body), 0));
    buffer_append_span(out, buffer_span(&body));
    out->failed |= body.failed;
    buffer_free(&body);
}

static bool read_seal(const char *folder, struct buffer *bytes)
{
    int file = folder_open_file(folder, SEAL_FILE);
    if (file < 0)
        return false;
    struct stat status;
    bool fits = fstat(file, &status) == 0 && status.st_size > 0 && status.st_size <= LARGEST_SEAL;
    void *room = fits ? buffer_extend(bytes, (size_t)status.st_size) : NULL;
    bool is_read = room && TEMP_FAILURE_RETRY(read(file, room, bytes->size)) == status.st_size;
    (void)close(file);
    return is_read;
}

static void compare(const char *folder, struct reader body, struct seal_verdict *verdict)
{
    verdict->process.pid = reader_varint(&body);
    verdict->process.started_unix_ns = reader_varint(&body);
    while (reader_left(&body)) {
        verdict->last_segment = reader_varint(&body);
        uint64_t sealed_size = reader_varint(&body);
        uint64_t size = 0;
        if (folder_measure_segment(folder, verdict->last_segment, &size))
            verdict->has_cut_segment |= size < sealed_size;
        else
            verdict->has_removed_segment |= errno == ENOENT;
    }
}

bool seal_check(const char *folder, struct seal_verdict *verdict)
{
    *verdict = (struct seal_verdict){0};
    struct buffer bytes = {0};
    bool is_sound = read_seal(folder, &bytes);
    struct reader reader = reader_of(buffer_span(&bytes));
    uint64_t checksum = reader_u64(&reader);
    struct span body = reader_take(&reader, reader_left(&reader));
    is_sound = is_sound && body.data && checksum == hash_bytes(body, 0);
    if (is_sound)
        compare(folder, reader_of(body), verdict);
    buffer_free(&bytes);
    return is_sound;
}
