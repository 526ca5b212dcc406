#include "record/recording.h"

#include "base/hash.h"
#include "record/dropped_file.h"
#include "record/layout.h"
#include "record/owner.h"
#include "record/ring_recovery.h"
#include "record/seal.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

struct listing {
    struct recording *recording;
    struct map *checked;
    struct buffer processes;
    struct buffer misnamed; // paths of folders, each followed by a zero byte
    bool has_marker;
    bool has_segments;
    bool has_anything;
};

static void listing_add(struct listing *listing, const char *folder, struct process_id id)
{
    struct recorded_process process = {
        .folder = strdup(folder), .pid = id.pid, .started_unix_ns = id.started_unix_ns};
    if (!process.folder)
        listing->processes.failed = true;
    buffer_append(&listing->processes, &process, sizeof process);
    if (listing->processes.failed)
        free(process.folder);
}

static bool holds_segments(const char *folder)
{
    struct buffer numbers = {0};
    bool has_any = folder_list_segments(folder, 0, &numbers) == 0 && numbers.size;
    buffer_free(&numbers);
    return has_any;
}

static void listing_ignore(struct listing *listing, const char *name)
{
    buffer_append(&listing->recording->ignored, name, strlen(name) + 1);
}

static bool is_misnamed(struct listing *listing, const char *folder, struct process_id named)
{
    uint64_t key = hash_pair(named.pid, named.started_unix_ns);
    struct process_id owner;
    if (map_find(listing->checked, key) || !owner_find(folder, &owner))
        return false;
    if (!process_id_equals(owner, named))
        return true;
    (void)map_insert(listing->checked, key);
    return false;
}

static void listing_note(struct listing *listing, const char *path, const char *name)
{
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return;
    uint64_t segment = 0;
    listing->has_anything = true;
    listing->has_marker |= strcmp(name, RECORDING_MARKER_FILE) == 0;
    listing->has_segments |= folder_parse_segment_name(name, &segment);
    struct buffer folder = {0};
    buffer_printf(&folder, "%s/%s", path, name);
    listing->processes.failed |= folder.failed;
    struct process_id named;
    if (!folder_parse_process_name(name, &named.pid, &named.started_unix_ns) ||
        named.started_unix_ns < EARLIEST_START_NS) {
        if (holds_segments(buffer_text(&folder)))
            listing_ignore(listing, name);
    } else if (is_misnamed(listing, buffer_text(&folder), named)) {
        buffer_append(&listing->misnamed, buffer_text(&folder), folder.size + 1);
    } else {
        listing_add(listing, buffer_text(&folder), named);
    }
    buffer_free(&folder);
}

static bool listing_has(const struct listing *listing, struct process_id id)
{
    const struct recorded_process *processes = (const void *)listing->processes.data;
    for (size_t i = 0; i < listing->processes.size / sizeof *processes; i++)
        if (process_id_equals(recording_process_id(&processes[i]), id))
            return true;
    return false;
}

// A folder that holds another process than its name says is a copy if that process is listed
// already. Otherwise it was only renamed.
static void listing_place_misnamed(struct listing *listing)
{
    listing->processes.failed |= listing->misnamed.failed;
    for (struct span rest = buffer_span(&listing->misnamed); rest.size;) {
        const char *folder = (const char *)span_take_until(&rest, '\0').data;
        struct process_id owner;
        struct seal_verdict seal;
        if (!owner_find(folder, &owner))
            continue;
        if (listing_has(listing, owner)) {
            listing_ignore(listing, strrchr(folder, '/') + 1);
            listing->recording->may_lack_process |= !seal_check(folder, &seal);
        } else {
            listing_add(listing, folder, owner);
        }
    }
    buffer_free(&listing->misnamed);
}

// For a path that names one process's folder. That folder may have been renamed, so the process is
// taken from its records.
static void listing_add_lone_process(struct listing *listing, const char *path)
{
    struct process_id owner = {0};
    (void)owner_find(path, &owner);
    listing_add(listing, path, owner);
}

static int by_start(const void *left, const void *right)
{
    const struct recorded_process *a = left;
    const struct recorded_process *b = right;
    if (a->started_unix_ns != b->started_unix_ns)
        return a->started_unix_ns < b->started_unix_ns ? -1 : 1;
    return (a->pid > b->pid) - (a->pid < b->pid);
}

static void number_processes(struct recording *recording)
{
    struct buffer dropped = {0};
    dropped_file_read(recording->path, &dropped, NULL);
    const struct record_dropped *runs = (const void *)dropped.data;
    size_t run_count = dropped.size / sizeof *runs;
    uint64_t start_ns = recording->processes[0].started_unix_ns;
    if (run_count && runs[0].first_unix_ns < start_ns)
        start_ns = runs[0].first_unix_ns;
    size_t run = 0;
    for (size_t i = 0; i < recording->process_count; i++) {
        struct recorded_process *process = &recording->processes[i];
        for (; run < run_count && runs[run].first_unix_ns <= process->started_unix_ns; run++)
            recording->dropped_processes += runs[run].processes;
        process->ordinal = recording->dropped_processes + i;
        process->offset_ns = process->started_unix_ns - start_ns;
    }
    buffer_free(&dropped);
}

static bool explain_unopened(const char *path, int cause, struct error *error)
{
    if (cause == ENOENT)
        return error_set(error,
                         "there is no recording at '%s': it does not exist.\n"
                         "Check the path, or make one with 'jitledger run -o DIR -- COMMAND'.",
                         path);
    if (cause == ENOTDIR)
        return error_set(error,
                         "'%s' is not a recording: it is a file, and a recording is a folder.\n"
                         "Name the folder that -o named.",
                         path);
    return error_set(error,
                     "cannot read the recording '%s': %s.\n"
                     "Recordings are private: read it as the user that made it, or as root.",
                     path, strerror(cause));
}

bool recording_open(struct recording *recording, const char *path, struct error *error)
{
    char absolute[PATH_MAX];
    if (realpath(path, absolute))
        rings_recover_all(absolute);
    struct map checked = {0};
    bool is_open = recording_reopen(recording, path, &checked, error);
    map_free(&checked);
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + LONGEST_RING_WAIT_NS;
    for (size_t i = 0; i < recording->process_count; i++)
        (void)ring_recover(recording->processes[i].folder, deadline_ns);
    return is_open;
}

bool recording_reopen(struct recording *recording, const char *path, struct map *checked,
                      struct error *error)
{
    *recording = (struct recording){.path = path};
    DIR *directory = opendir(path);
    if (!directory)
        return explain_unopened(path, errno, error);
    struct listing listing = {.recording = recording, .checked = checked};
    for (const struct dirent *entry = NULL; (entry = readdir(directory));)
        listing_note(&listing, path, entry->d_name);
    (void)closedir(directory);
    listing_place_misnamed(&listing);
    if (listing.has_segments && !listing.processes.size)
        listing_add_lone_process(&listing, path);

    struct recorded_process *processes = (void *)listing.processes.data;
    size_t count = listing.processes.size / sizeof *processes;
    recording->processes = processes;
    recording->process_count = count;
    if (listing.processes.failed || recording->ignored.failed) {
        recording_close(recording);
        return error_out_of_memory(error);
    }
    if (!count && !listing.has_marker)
        recording_close(recording);
    if (!count)
        return listing.has_marker ||
               error_set(error,
                         "'%s' is not a recording: %s.\n"
                         "Name the folder that -o named, or make one with "
                         "'jitledger run -o DIR -- COMMAND'.",
                         path,
                         listing.has_anything ? "jitledger wrote nothing in it"
                                              : "the folder is empty");

    qsort(processes, count, sizeof *processes, by_start);
    number_processes(recording);
    return true;
}

void recording_close(struct recording *recording)
{
    for (size_t i = 0; i < recording->process_count; i++)
        free(recording->processes[i].folder);
    free(recording->processes);
    buffer_free(&recording->ignored);
    *recording = (struct recording){.path = recording->path};
}
