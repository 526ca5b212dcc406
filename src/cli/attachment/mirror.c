#include "cli/attachment/mirror.h"

#include "base/files.h"
#include "os/files.h"
#include "os/process.h"
#include "os/shared_memory.h"
#include "record/folder.h"
#include "record/layout.h"
#include "record/retention.h"
#include "record/ring_recovery.h"
#include "record/ring_replay.h"
#include "record/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    FOLDER_MODE = 0700,
    FILE_MODE = 0600,
    LONGEST_NAME = 48,
    LARGEST_SEGMENT = 1024 * 1024 * 1024,
    LARGEST_CHUNK = RECORD_MAX_PAYLOAD + 1024, // any record fits
    MOMENT_BYTES = 32 * 1024 * 1024,
    RETENTION_GAP_BYTES = 128 * 1024,
    TAIL_BYTES = 32,
};

// The original stays open, so it can be read to its end even after the agent has dropped it.
struct segment {
    uint64_t number;
    int original;
    int copy;
    uint64_t copied;
    bool is_torn;
    uint8_t tail[TAIL_BYTES]; // the last bytes copied
    size_t tail_size;
};

struct mirror {
    struct mirror_plan plan;
    struct buffer path;
    int folder;
    int shared_memory; // keeps the target's ring in reach after its container has ended
    struct segment segment;
    struct buffer chunk;
    struct buffer listing;
    uint8_t status[STATUS_FILE_SIZE];
    uint64_t total_bytes;
    uint64_t bytes_at_retention;
    bool has_end;
};

static bool explain_writing(const struct mirror *mirror, struct error *error)
{
    return error_set(error,
                     "cannot write the recording in %s: %s.\n"
                     "Make room, or name a folder on another disk with -o DIR.",
                     mirror->plan.recording, strerror(errno));
}

static bool explain_reading(const struct mirror *mirror, int cause, struct error *error)
{
    return error_set(error,
                     "cannot copy what process %d records: %s.\n"
                     "See that nothing else changes the agent's files, and attach again.",
                     mirror->plan.target->pid,
                     cause == EINVAL ? "a segment is not a plain file of its user"
                                     : strerror(cause));
}

struct mirror *mirror_open(const struct mirror_plan *plan, struct error *error)
{
    struct mirror *mirror = calloc(1, sizeof *mirror);
    if (!mirror) {
        (void)close(plan->source);
        (void)error_out_of_memory(error);
        return NULL;
    }
    *mirror = (struct mirror){.plan = *plan,
                              .folder = -1,
                              .shared_memory = process_hold_shared_memory(plan->target->process),
                              .segment = {.original = -1, .copy = -1}};
    // This lock keeps another client from removing the folder when the process ends.
    (void)flock(plan->source, LOCK_SH | LOCK_NB);
    buffer_printf(&mirror->path, "%s/" PROCESS_FOLDER_FORMAT, plan->recording,
                  (unsigned long long)plan->pid, (unsigned long long)plan->started_unix_ns);
    if (mkdir(buffer_text(&mirror->path), FOLDER_MODE) == 0)
        mirror->folder =
            open(buffer_text(&mirror->path), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (mirror->folder >= 0)
        return mirror;
    (void)explain_writing(mirror, error);
    mirror_close(mirror);
    return NULL;
}

static void close_segment(struct segment *segment)
{
    if (segment->original >= 0)
        (void)close(segment->original);
    if (segment->copy >= 0)
        (void)close(segment->copy);
    *segment = (struct segment){.number = segment->number, .original = -1, .copy = -1};
}

void mirror_close(struct mirror *mirror)
{
    if (!mirror)
        return;
    close_segment(&mirror->segment);
    (void)close(mirror->plan.source);
    if (mirror->folder >= 0)
        (void)close(mirror->folder);
    if (mirror->shared_memory >= 0)
        (void)close(mirror->shared_memory);
    buffer_free(&mirror->path);
    buffer_free(&mirror->chunk);
    buffer_free(&mirror->listing);
    free(mirror);
}

void mirror_discard(struct mirror *mirror)
{
    if (mirror)
        folder_remove(buffer_text(&mirror->path));
    mirror_close(mirror);
}

static bool is_targets_file(const struct mirror *mirror, const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_uid == mirror->plan.target->uid;
}

// Checks the kind of file before opening it, because opening a device can have effects, and checks
// again afterwards. Returns -1 and sets errno on failure.
static int open_original(const struct mirror *mirror, const char *name)
{
    if (!target_impersonate(mirror->plan.target)) {
        errno = EPERM;
        return -1;
    }
    struct stat status;
    int file = -1;
    errno = EINVAL;
    if (fstatat(mirror->plan.source, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        is_targets_file(mirror, &status))
        file = openat(mirror->plan.source, name,
                      O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    int cause = errno;
    target_stop_impersonating(mirror->plan.target);
    if (file >= 0 && (fstat(file, &status) != 0 || !is_targets_file(mirror, &status))) {
        (void)close(file);
        file = -1;
    }
    errno = cause;
    return file;
}

static int open_copy(const struct mirror *mirror, const char *name)
{
    return openat(mirror->folder, name, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, FILE_MODE);
}

// Sets errno if it fails.
static bool write_at(int file, struct span bytes, uint64_t offset)
{
    errno = writer_write_at(file, bytes, offset);
    return errno == 0;
}

static bool copy_status(struct mirror *mirror, struct error *error)
{
    uint8_t status[STATUS_FILE_SIZE] = {0};
    int original = open_original(mirror, STATUS_FILE);
    if (original < 0)
        return true;
    bool is_new = pread(original, status, sizeof status, 0) > 0 &&
                  memcmp(status, mirror->status, sizeof status) != 0;
    (void)close(original);
    if (!is_new)
        return true;
    memcpy(mirror->status, status, sizeof status);
    int copy = open_copy(mirror, STATUS_FILE);
    bool is_written = (copy >= 0 && write_at(copy, (struct span){status, sizeof status}, 0)) ||
                      explain_writing(mirror, error);
    if (copy >= 0)
        (void)close(copy);
    return is_written;
}

// Returns how many bytes of the chunk are whole records. A damaged chunk counts in full, so that it
// is copied and the reader can report the damage.
static size_t measure_whole(struct mirror *mirror, struct span chunk)
{
    size_t whole = mirror->segment.copied ? 0 : SEGMENT_HEADER_SIZE;
    if (chunk.size < whole)
        return 0;
    for (size_t size = 0; whole < chunk.size; whole += size) {
        struct record record;
        enum record_decoding decoding =
            record_decode((struct span){chunk.data + whole, chunk.size - whole}, &record, &size);
        if (decoding == DECODED_TOO_FEW_BYTES)
            break;
        if (decoding == DECODED_DAMAGED)
            return chunk.size;
        mirror->has_end |= decoding == DECODED && record.type == RECORD_END;
    }
    return whole;
}

// After a failed write, the agent truncates its segment and later writes other records in that
// place. The bytes last copied then no longer match.
static bool was_cut_back(const struct segment *segment)
{
    uint8_t tail[TAIL_BYTES];
    return pread(segment->original, tail, segment->tail_size,
                 (off_t)(segment->copied - segment->tail_size)) != (ssize_t)segment->tail_size ||
           memcmp(tail, segment->tail, segment->tail_size) != 0;
}

static bool append(struct mirror *mirror, struct span bytes, struct error *error)
{
    struct segment *segment = &mirror->segment;
    if (!write_at(segment->copy, bytes, segment->copied)) {
        (void)explain_writing(mirror, error);
        segment->is_torn |= ftruncate(segment->copy, (off_t)segment->copied) != 0;
        return false;
    }
    segment->copied += bytes.size;
    segment->tail_size = bytes.size < TAIL_BYTES ? bytes.size : TAIL_BYTES;
    memcpy(segment->tail, bytes.data + bytes.size - segment->tail_size, segment->tail_size);
    mirror->total_bytes += bytes.size;
    return true;
}

static bool copy_segment(struct mirror *mirror, bool is_over, struct error *error)
{
    struct segment *segment = &mirror->segment;
    struct stat status;
    if (segment->original < 0)
        return true;
    if (fstat(segment->original, &status) != 0)
        return explain_reading(mirror, errno, error);
    if (status.st_size > LARGEST_SEGMENT)
        return explain_reading(mirror, EFBIG, error);
    bool starts_over = was_cut_back(segment);
    if (starts_over)
        segment->copied = segment->tail_size = 0;

    while (segment->copied < (uint64_t)status.st_size) {
        uint64_t left = (uint64_t)status.st_size - segment->copied;
        size_t wanted = left < LARGEST_CHUNK ? left : LARGEST_CHUNK;
        buffer_clear(&mirror->chunk);
        uint8_t *chunk = buffer_extend(&mirror->chunk, wanted);
        if (!chunk)
            return error_out_of_memory(error);
        ssize_t size =
            TEMP_FAILURE_RETRY(pread(segment->original, chunk, wanted, (off_t)segment->copied));
        if (size < 0)
            return explain_reading(mirror, errno, error);
        size_t whole = measure_whole(mirror, (struct span){chunk, (size_t)size});
        if (!whole && !(is_over && size))
            break;
        segment->is_torn |= !whole;
        if (!append(mirror, (struct span){chunk, whole ? whole : (size_t)size}, error))
            return false;
    }
    return !starts_over || ftruncate(segment->copy, (off_t)segment->copied) == 0 ||
           explain_writing(mirror, error);
}

// Segment numbers only rise, so a segment that the size cap drops from the copy is never copied
// again.
static bool move_to_segment(struct mirror *mirror, uint64_t number, struct error *error)
{
    char name[LONGEST_NAME];
    (void)snprintf(name, sizeof name, SEGMENT_FILE_FORMAT, (unsigned long long)number);
    int original = open_original(mirror, name);
    if (original < 0)
        return errno == ENOENT || explain_reading(mirror, errno, error);
    // The agent deletes a segment whose opening it could not write, and uses the number again.
    uint8_t opening[SEGMENT_HEADER_SIZE];
    if (pread(original, opening, sizeof opening, 0) != sizeof opening) {
        (void)close(original);
        return true;
    }
    bool is_done = copy_segment(mirror, true, error);
    int copy = is_done ? open_copy(mirror, name) : -1;
    if (copy < 0) {
        if (is_done)
            (void)explain_writing(mirror, error);
        close_segment(&mirror->segment);
        (void)close(original);
        return false;
    }
    // Like the agent's own lock, this tells readers that more may come.
    file_lock_as_writer(copy);
    close_segment(&mirror->segment);
    mirror->segment = (struct segment){.number = number, .original = original, .copy = copy};
    return true;
}

static int list_later_segments(struct mirror *mirror)
{
    struct descriptor_path source = descriptor_path(mirror->plan.source);
    if (!target_impersonate(mirror->plan.target))
        return EPERM;
    int cause = folder_list_segments(source.text, mirror->segment.number, &mirror->listing);
    target_stop_impersonating(mirror->plan.target);
    return cause == ENOENT ? 0 : cause;
}

static void keep_under_cap(struct mirror *mirror, uint64_t gap_bytes)
{
    if (mirror->total_bytes - mirror->bytes_at_retention < gap_bytes)
        return;
    mirror->bytes_at_retention = mirror->total_bytes;
    // While more is to come, leave room for what will be copied before the cap is next enforced.
    retention_enforce(mirror->plan.recording, mirror->plan.max_bytes - 2 * gap_bytes);
}

// The ring is replayed into the agent's folder, where every client finds its records. If that
// fails, an empty ring file makes the copy say what is missing.
static void recover_ring(const struct mirror *mirror)
{
    enum ring_state state = RING_LOST;
    int own = shared_memory_enter(mirror->shared_memory);
    if (target_impersonate(mirror->plan.target)) {
        state = ring_recover(descriptor_path(mirror->plan.source).text,
                             clock_ns(CLOCK_MONOTONIC) + LONGEST_RING_WAIT_NS);
        target_stop_impersonating(mirror->plan.target);
    }
    shared_memory_leave(own);
    int mark = state == RING_LOST || state == RING_IN_USE ? open_copy(mirror, RING_FILE) : -1;
    if (mark >= 0)
        (void)close(mark);
}

// The agent's own folder is left alone, since the process may yet go on and write the same records.
static void replay_into_copy(struct mirror *mirror)
{
    struct ring ring;
    bool is_open = false;
    int own = shared_memory_enter(mirror->shared_memory);
    if (target_impersonate(mirror->plan.target)) {
        is_open = ring_open_of(mirror->plan.source, &ring);
        target_stop_impersonating(mirror->plan.target);
    }
    shared_memory_leave(own);
    if (!is_open)
        return;
    (void)ring_replay(&ring, mirror->folder);
    ring_close(&ring);
    struct stat status;
    if (file_describe(mirror->segment.copy, &status))
        mirror->segment.copied = (uint64_t)status.st_size;
}

bool mirror_copy(struct mirror *mirror, enum mirror_extent extent, struct error *error)
{
    if (extent == MIRROR_FINAL)
        recover_ring(mirror);
    int cause = list_later_segments(mirror);
    if (cause)
        return explain_reading(mirror, cause, error);
    const uint64_t *numbers = (const uint64_t *)mirror->listing.data;
    uint64_t bytes_before = mirror->total_bytes;
    for (size_t i = 0; i < mirror->listing.size / sizeof *numbers; i++) {
        if (!move_to_segment(mirror, numbers[i], error) || !copy_segment(mirror, false, error))
            return false;
        keep_under_cap(mirror, RETENTION_GAP_BYTES);
        if (extent == MIRROR_SOME && mirror->total_bytes - bytes_before > MOMENT_BYTES)
            break;
    }
    if (!copy_segment(mirror, extent == MIRROR_FINAL, error))
        return false;
    if (extent == MIRROR_STALLED)
        replay_into_copy(mirror);
    keep_under_cap(mirror, extent == MIRROR_SOME ? RETENTION_GAP_BYTES : 0);
    return copy_status(mirror, error);
}

bool mirror_has_end(const struct mirror *mirror)
{
    return mirror->has_end;
}

void mirror_add(struct mirror *mirror, const struct record *record)
{
    struct error ignored;
    buffer_clear(&mirror->chunk);
    record_encode(record, &mirror->chunk);
    if (mirror->segment.copied && !mirror->segment.is_torn && !mirror->chunk.failed)
        (void)append(mirror, buffer_span(&mirror->chunk), &ignored);
}
