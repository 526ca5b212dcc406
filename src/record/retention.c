#include "record/retention.h"

#include "base/clock.h"
#include "base/files.h"
#include "os/files.h"
#include "record/dropped_file.h"
#include "record/folder.h"
#include "record/layout.h"
#include "record/seal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 4096,
    NAME_SIZE = 48
};

// Where no lock tells whether a process runs, it counts as ended once it has written nothing for
// this long.
#define SILENCE_NS (60 * NS_PER_SECOND)

// A segment, or a process with its newest segment.
struct item {
    uint64_t pid;
    uint64_t started_unix_ns;
    uint64_t segment; // 0 for a process that has none
    uint64_t modified_ns;
    uint64_t bytes;
    bool is_doomed, is_removed;
};

struct usage {
    int recording;
    uint64_t bytes;
    struct buffer segments; // all but each process's newest
    struct buffer processes;
};

static int open_folder(int parent, const char *name, int flags)
{
    return file_above_standard_streams(
        openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags));
}

static int open_process(const struct usage *usage, const struct item *item, char name[NAME_SIZE])
{
    (void)snprintf(name, NAME_SIZE, PROCESS_FOLDER_FORMAT, (unsigned long long)item->pid,
                   (unsigned long long)item->started_unix_ns);
    return open_folder(usage->recording, name, O_NOFOLLOW);
}

static const char *segment_name(uint64_t number, char name[NAME_SIZE])
{
    (void)snprintf(name, NAME_SIZE, SEGMENT_FILE_FORMAT, (unsigned long long)number);
    return name;
}

// Whether the file is one that jitledger writes. `segment` gets its number, or 0 if it is not a
// segment.
static bool is_ours(int folder, const char *name, uint64_t *segment, struct stat *status)
{
    if (!folder_parse_segment_name(name, segment)) {
        *segment = 0;
        if (strcmp(name, STATUS_FILE) != 0 && strcmp(name, SOURCES_FILE) != 0 &&
            strcmp(name, SEAL_FILE) != 0 && strcmp(name, RING_FILE) != 0 &&
            strcmp(name, HEAP_FILE) != 0 && strcmp(name, CPU_FILE) != 0)
            return false;
    }
    return file_describe_at(folder, name, AT_SYMLINK_NOFOLLOW, status) && S_ISREG(status->st_mode);
}

// A copy that someone put in the folder must not pass for the newest segment, or the segment that
// is being written would be dropped.
static bool is_stray(int folder, const char *name, const struct item *file)
{
    int segment = file_above_standard_streams(
        openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
    if (segment < 0)
        return false;
    struct segment_label label;
    bool has_label = folder_peek_label(segment, &label);
    (void)close(segment);
    struct process_id owner = {file->pid, file->started_unix_ns};
    return has_label && (label.number != file->segment || !process_id_equals(label.process, owner));
}

static void count_process(struct usage *usage, struct item process)
{
    char name[NAME_SIZE];
    DIR *folder = folder_list(open_process(usage, &process, name));
    if (!folder)
        return;
    struct item newest = process;
    uint64_t other_bytes = 0;
    for (const struct dirent *entry = NULL; (entry = readdir(folder));) {
        struct item file = process;
        struct stat status;
        // An empty segment is just being begun, so the previous segment still holds the totals.
        if (!is_ours(dirfd(folder), entry->d_name, &file.segment, &status) || !status.st_size)
            continue;
        file.bytes = ((uint64_t)status.st_size + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
        file.modified_ns =
            (uint64_t)status.st_mtim.tv_sec * NS_PER_SECOND + (uint64_t)status.st_mtim.tv_nsec;
        usage->bytes += file.bytes;
        other_bytes += file.segment ? 0 : file.bytes;
        bool is_newer = file.segment > newest.segment &&
                        (file.segment == 1 || !is_stray(dirfd(folder), entry->d_name, &file));
        struct item older = is_newer ? newest : file;
        if (is_newer)
            newest = file;
        if (older.segment)
            buffer_append(&usage->segments, &older, sizeof older);
    }
    (void)closedir(folder);
    usage->bytes += BLOCK_BYTES;
    newest.bytes += other_bytes + BLOCK_BYTES;
    buffer_append(&usage->processes, &newest, sizeof newest);
}

static bool measure_usage(struct usage *usage)
{
    DIR *folder = folder_list(open_folder(usage->recording, ".", 0));
    if (!folder)
        return false;
    for (const struct dirent *entry = NULL; (entry = readdir(folder));) {
        struct item process = {0};
        if (folder_parse_process_name(entry->d_name, &process.pid, &process.started_unix_ns) &&
            process.started_unix_ns >= EARLIEST_START_NS) {
            process.modified_ns = process.started_unix_ns;
            count_process(usage, process);
        }
    }
    (void)closedir(folder);
    return !usage->segments.failed && !usage->processes.failed;
}

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int oldest_first(const void *left, const void *right)
{
    const struct item *a = left;
    const struct item *b = right;
    int order = compare(a->modified_ns, b->modified_ns);
    return order ? order : compare(a->segment, b->segment);
}

static int by_start(const void *left, const void *right)
{
    return compare(((const struct item *)left)->started_unix_ns,
                   ((const struct item *)right)->started_unix_ns);
}

static void drop_segments(struct usage *usage, uint64_t max_bytes)
{
    struct item *segments = (void *)usage->segments.data;
    size_t count = usage->segments.size / sizeof *segments;
    if (count)
        qsort(segments, count, sizeof *segments, oldest_first);
    for (size_t i = 0; i < count && usage->bytes > max_bytes; i++) {
        char name[NAME_SIZE];
        int folder = open_process(usage, &segments[i], name);
        // A seal would go on listing the segment, and readers would take it for lost.
        if (folder >= 0)
            (void)unlinkat(folder, SEAL_FILE, 0);
        // A segment that someone else has just removed counts as dropped too.
        if ((folder >= 0 && unlinkat(folder, segment_name(segments[i].segment, name), 0) == 0) ||
            errno == ENOENT)
            usage->bytes -= segments[i].bytes;
        if (folder >= 0)
            (void)close(folder);
    }
}

// A writer holds a lock on its open segment. A segment without a lock proves nothing if the writer
// has meanwhile begun the next one.
static bool has_ended(int folder, const struct item *process)
{
    char name[NAME_SIZE];
    int file = openat(folder, segment_name(process->segment, name),
                      O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    enum file_writer writer = file_find_writer(file);
    if (file >= 0)
        (void)close(file);
    if (writer == FILE_WRITER_PRESENT)
        return false;
    bool has_moved_on = faccessat(folder, segment_name(process->segment + 1, name), F_OK, 0) == 0;
    return (writer == FILE_WRITER_ABSENT && !has_moved_on) ||
           clock_ns(CLOCK_REALTIME) > process->modified_ns + SILENCE_NS;
}

// Marks the oldest ended processes, until the rest fit. Returns whether there are any.
static bool doom_oldest(const struct usage *usage, struct item *processes, size_t count,
                        uint64_t max_bytes)
{
    uint64_t bytes = usage->bytes;
    size_t left = count;
    for (size_t i = 0; i + 1 < count && (bytes > max_bytes || left > RETENTION_MOST_PROCESSES);
         i++) {
        char name[NAME_SIZE];
        int folder = open_process(usage, &processes[i], name);
        bool is_gone = folder < 0 && errno == ENOENT;
        processes[i].is_doomed = folder >= 0 && has_ended(folder, &processes[i]);
        if (folder >= 0)
            (void)close(folder);
        bytes -= is_gone || processes[i].is_doomed ? processes[i].bytes : 0;
        left -= processes[i].is_doomed;
    }
    return left < count;
}

// Returns false if the folder stays, as it does when it holds someone else's file.
static bool remove_process(const struct usage *usage, const struct item *process)
{
    char name[NAME_SIZE];
    DIR *folder = folder_list(open_process(usage, process, name));
    if (!folder)
        return false;
    for (const struct dirent *entry = NULL; (entry = readdir(folder));) {
        uint64_t segment = 0;
        struct stat status;
        if (is_ours(dirfd(folder), entry->d_name, &segment, &status))
            (void)unlinkat(dirfd(folder), entry->d_name, 0);
    }
    (void)closedir(folder);
    return unlinkat(usage->recording, name, AT_REMOVEDIR) == 0;
}

// Writes the earlier runs and the doomed processes, which with `are_removed` are sure to be gone.
static void write_dropped(const struct usage *usage, struct span earlier, bool are_removed)
{
    const struct item *processes = (const void *)usage->processes.data;
    struct buffer runs = {0};
    struct buffer remaining = {0};
    buffer_append_span(&runs, earlier);
    for (size_t i = 0; i < usage->processes.size / sizeof *processes; i++) {
        struct record_dropped run = {processes[i].started_unix_ns, 1,
                                     are_removed ? 0 : processes[i].pid};
        if (processes[i].is_doomed)
            buffer_append(&runs, &run, sizeof run);
        if (!processes[i].is_doomed || !are_removed)
            buffer_append_u64(&remaining, run.first_unix_ns);
    }
    dropped_file_write(usage->recording, &runs, buffer_span(&remaining));
    buffer_free(&runs);
    buffer_free(&remaining);
}

static void drop_processes(struct usage *usage, const char *recording, uint64_t max_bytes)
{
    struct item *processes = (void *)usage->processes.data;
    size_t count = usage->processes.size / sizeof *processes;
    // The lock guards DROPPED_FILE. If someone else holds it, that process is doing this same work.
    if (count < 2 || (usage->bytes <= max_bytes && count <= RETENTION_MOST_PROCESSES) ||
        (flock(usage->recording, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK))
        return;
    qsort(processes, count, sizeof *processes, by_start);
    if (doom_oldest(usage, processes, count, max_bytes)) {
        // In a crash loop this process may die at any moment. So the file names the processes
        // before they go, and no removal can be left uncounted.
        struct buffer earlier = {0};
        struct map named = {0};
        dropped_file_read(recording, &earlier, &named);
        // On a slow disk, no process may live long enough to do more than name them.
        for (size_t i = 0; i < count; i++)
            processes[i].is_removed = processes[i].is_doomed &&
                                      map_find(&named, processes[i].started_unix_ns) &&
                                      remove_process(usage, &processes[i]);
        map_free(&named);
        write_dropped(usage, buffer_span(&earlier), false);
        for (size_t i = 0; i < count; i++)
            processes[i].is_doomed =
                processes[i].is_removed ||
                (processes[i].is_doomed && remove_process(usage, &processes[i]));
        write_dropped(usage, buffer_span(&earlier), true);
        buffer_free(&earlier);
    }
    // Closing the descriptor would not release the lock if a child that was forked meanwhile shares
    // it.
    (void)flock(usage->recording, LOCK_UN);
}

void retention_enforce(const char *recording, uint64_t max_bytes)
{
    struct usage usage = {.recording = open_folder(AT_FDCWD, recording, 0)};
    if (usage.recording < 0)
        return;
    if (measure_usage(&usage)) {
        drop_segments(&usage, max_bytes);
        drop_processes(&usage, recording, max_bytes);
    }
    (void)close(usage.recording);
    buffer_free(&usage.segments);
    buffer_free(&usage.processes);
}
