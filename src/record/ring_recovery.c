#include "record/ring_recovery.h"

#include "base/files.h"
#include "os/files.h"
#include "os/shared_memory.h"
#include "record/layout.h"
#include "record/ring_replay.h"
#include "record/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    FOLDER_MODE = 0700,
    FILE_MODE = 0600,
    OPEN_FLAGS = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY,
    LONGEST_REPLAY_MS = 2000,
    MOST_FORGOTTEN = 32,
    KEPT_SECONDS = 24 * 60 * 60
};

// One try at a folder's ring.
struct attempt {
    int folder;
    struct stat file; // of RING_FILE
    struct ring_name name;
    bool is_original;       // the folder is known not to be a copy
    uint64_t wanted_events; // what a running process had added when it was first looked at
    bool is_behind;         // it has not written all of those yet
};

static int open_folder(const char *path)
{
    return file_above_standard_streams(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

static bool write_name(int folder, struct ring_name name, struct stat *status)
{
    int file = file_above_standard_streams(
        openat(folder, RING_FILE, O_WRONLY | O_CREAT | O_EXCL | OPEN_FLAGS, FILE_MODE));
    if (file < 0)
        return false;
    bool is_written =
        writer_write_at(file, (struct span){(const uint8_t *)&name, sizeof name}, 0) == 0 &&
        file_describe(file, status);
    (void)close(file);
    return is_written;
}

void ring_file_write(const struct ring *ring, struct process_id process, const char *folder)
{
    struct stat status;
    int parent = open_folder(folder);
    if (parent < 0)
        return;
    if (write_name(parent, (struct ring_name){ring->id, process}, &status)) {
        ring->header->file_device = status.st_dev;
        ring->header->file_inode = status.st_ino;
    }
    (void)close(parent);
}

void ring_retire(const struct ring *ring, const char *folder)
{
    ring_remove(ring);
    int parent = open_folder(folder);
    if (parent < 0)
        return;
    (void)unlinkat(parent, RING_FILE, 0);
    (void)close(parent);
}

// Another reader may be replaying. Where the file system has no locks, this goes ahead without.
static bool take_turn(int file)
{
    for (int waited = 0; flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; waited++) {
        if (waited == LONGEST_REPLAY_MS)
            return false;
        (void)poll(NULL, 0, 1);
    }
    return true;
}

static enum ring_state replay(const struct ring *ring, const struct attempt *attempt)
{
    if (!ring_replay(ring, attempt->folder))
        return RING_LOST;
    (void)unlinkat(attempt->folder, RING_FILE, 0);
    if (attempt->is_original || (ring->header->file_device == attempt->file.st_dev &&
                                 ring->header->file_inode == attempt->file.st_ino))
        ring_remove(ring);
    return RING_REPLAYED;
}

// The id may by now stand for something else, and the file may be forged to make root read another
// user's memory. So the ring must be of the file's owner, and must name the same process.
static bool describe_ring(const struct attempt *attempt, struct shared_memory *memory)
{
    return attempt->name.id >= 0 && attempt->name.id <= INT_MAX &&
           shared_memory_describe((int)attempt->name.id, memory) && memory->size == RING_BYTES &&
           memory->creator == attempt->file.st_uid;
}

static bool open_ring(const struct attempt *attempt, struct ring *ring)
{
    if (!ring_open(ring, (int)attempt->name.id))
        return false;
    if (process_id_equals(ring->header->process, attempt->name.process))
        return true;
    ring_close(ring);
    return false;
}

static bool read_name(struct attempt *attempt, int file)
{
    return file_describe(file, &attempt->file) &&
           pread(file, &attempt->name, sizeof attempt->name, 0) == sizeof attempt->name;
}

bool ring_open_of(int folder, struct ring *ring)
{
    struct attempt attempt = {.folder = folder};
    struct shared_memory memory;
    int file = openat(folder, RING_FILE, O_RDONLY | OPEN_FLAGS);
    bool is_open = file >= 0 && read_name(&attempt, file) && describe_ring(&attempt, &memory) &&
                   open_ring(&attempt, ring);
    if (file >= 0)
        (void)close(file);
    return is_open;
}

static enum ring_state visit_ring(struct attempt *attempt, bool may_wait)
{
    struct shared_memory memory;
    struct ring ring;
    if (!describe_ring(attempt, &memory))
        return RING_LOST;
    if (memory.is_in_use && !may_wait)
        return RING_IN_USE;
    if (!open_ring(attempt, &ring))
        return RING_LOST;
    enum ring_state state = memory.is_in_use ? RING_IN_USE : replay(&ring, attempt);
    if (!attempt->wanted_events)
        attempt->wanted_events = ring.header->events_added;
    attempt->is_behind = state == RING_IN_USE && ring.header->events_taken < attempt->wanted_events;
    ring_close(&ring);
    return state;
}

static enum ring_state try_once(struct attempt *attempt, bool may_wait)
{
    attempt->is_behind = false;
    if (!file_describe_at(attempt->folder, RING_FILE, AT_SYMLINK_NOFOLLOW, &attempt->file) ||
        !S_ISREG(attempt->file.st_mode))
        return RING_NONE;
    int file =
        file_above_standard_streams(openat(attempt->folder, RING_FILE, O_RDONLY | OPEN_FLAGS));
    if (file < 0)
        return errno == ENOENT ? RING_REPLAYED : RING_LOST;
    enum ring_state state = RING_LOST;
    if (take_turn(file) && read_name(attempt, file))
        state = attempt->file.st_nlink ? visit_ring(attempt, may_wait) : RING_REPLAYED;
    // Closing would not release the lock if a child that was forked meanwhile shares it.
    (void)flock(file, LOCK_UN);
    (void)close(file);
    return state;
}

enum ring_state ring_recover(const char *folder, uint64_t deadline_ns)
{
    struct attempt attempt = {.folder = open_folder(folder)};
    if (attempt.folder < 0)
        return RING_NONE;
    enum ring_state state = try_once(&attempt, clock_ns(CLOCK_MONOTONIC) < deadline_ns);
    while (attempt.is_behind) {
        (void)poll(NULL, 0, 1);
        state = try_once(&attempt, clock_ns(CLOCK_MONOTONIC) < deadline_ns);
    }
    (void)close(attempt.folder);
    return state;
}

static bool next_abandoned(int *position, struct shared_memory *memory)
{
    while (shared_memory_next(position, memory))
        if (memory->size == RING_BYTES && memory->creator == geteuid() && !memory->is_in_use)
            return true;
    return false;
}

static void recover_into(const char *recording, struct ring_name name, bool has_made_folder)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s/" PROCESS_FOLDER_FORMAT, recording,
                  (unsigned long long)name.process.pid,
                  (unsigned long long)name.process.started_unix_ns);
    if (!has_made_folder)
        (void)mkdir(buffer_text(&path), FOLDER_MODE);
    struct attempt attempt = {.folder = open_folder(buffer_text(&path)), .is_original = true};
    if (attempt.folder >= 0) {
        // The process may have died before it made the file, or before it filled it.
        if (file_describe_at(attempt.folder, RING_FILE, AT_SYMLINK_NOFOLLOW, &attempt.file) &&
            !attempt.file.st_size)
            (void)unlinkat(attempt.folder, RING_FILE, 0);
        (void)write_name(attempt.folder, name, &attempt.file);
        (void)try_once(&attempt, false);
        (void)close(attempt.folder);
    } else if (errno == ENOENT && !path.failed) {
        // Whoever deleted the folder wanted it gone.
        shared_memory_remove((int)name.id);
    }
    buffer_free(&path);
}

void rings_recover_all(const char *recording)
{
    struct shared_memory memory;
    struct ring ring;
    for (int position = 0; next_abandoned(&position, &memory);) {
        if (!ring_open(&ring, memory.id))
            continue;
        const struct ring_header *header = ring.header;
        struct ring_name name = {ring.id, header->process};
        bool belongs = strncmp(header->recording, recording, sizeof header->recording) == 0;
        // A writer that has counted a loss has tried to make the folder, and so had its chance.
        bool has_made_folder = header->file_inode || header->events_taken;
        ring_close(&ring);
        if (belongs)
            recover_into(recording, name, has_made_folder);
    }
}

static int newest_first(const void *left, const void *right)
{
    const struct shared_memory *a = left;
    const struct shared_memory *b = right;
    int order =
        (a->last_use_seconds < b->last_use_seconds) - (a->last_use_seconds > b->last_use_seconds);
    return order ? order : (a->id < b->id) - (a->id > b->id);
}

void rings_remove_forgotten(void)
{
    struct buffer found = {0};
    struct shared_memory memory;
    for (int position = 0; next_abandoned(&position, &memory);)
        buffer_append(&found, &memory, sizeof memory);
    struct shared_memory *rings = (void *)found.data;
    size_t count = found.size / sizeof *rings;
    if (count)
        qsort(rings, count, sizeof *rings, newest_first);
    uint64_t now = clock_ns(CLOCK_REALTIME) / NS_PER_SECOND;
    for (size_t i = 0; i < count; i++)
        if (i >= MOST_FORGOTTEN || rings[i].last_use_seconds + KEPT_SECONDS < now)
            shared_memory_remove(rings[i].id);
    buffer_free(&found);
}
