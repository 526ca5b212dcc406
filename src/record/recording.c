#include "record/recording.h"

#include "record/cursor.h"
#include "record/folder.h"
#include "record/layout.h"
#include "record/retention_trace.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

struct listing {
    struct buffer processes;
    bool has_marker;
    bool has_segments;
    bool has_anything;
};

// Takes the process's folder, which is NULL if memory ran out.
static void listing_add(struct listing *listing, struct recorded_process process)
{
    if (!process.folder)
        listing->processes.failed = true;
    buffer_append(&listing->processes, &process, sizeof process);
    if (listing->processes.failed)
        free(process.folder);
}

static void listing_note(struct listing *listing, const char *path, const char *name)
{
    struct recorded_process process = {0};
    uint64_t segment = 0;
    listing->has_anything |= strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
    listing->has_marker |= strcmp(name, RECORDING_MARKER_FILE) == 0;
    listing->has_segments |= folder_parse_segment_name(name, &segment);
    if (!folder_parse_process_name(name, &process.pid, &process.started_unix_ns) ||
        process.started_unix_ns < EARLIEST_START_NS)
        return;
    struct buffer folder = {0};
    buffer_printf(&folder, "%s/%s", path, name);
    process.folder = folder.failed ? NULL : strdup(buffer_text(&folder));
    buffer_free(&folder);
    listing_add(listing, process);
}

// The folder may have been renamed, so its records say whose it is.
static void listing_add_lone_process(struct listing *listing, const char *path)
{
    struct recorded_process process = {.folder = strdup(path)};
    struct cursor *cursor = cursor_open(path, CURSOR_SKIP_BODIES);
    struct record record;
    while (cursor && cursor_next(cursor, &record)) {
        if (record.type == RECORD_PROCESS) {
            process.pid = record.process.pid;
            process.started_unix_ns = record.process.started_unix_ns;
            break;
        }
    }
    cursor_close(cursor);
    listing_add(listing, process);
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
    struct buffer trace = {0};
    retention_trace_read(recording->path, &trace);
    const struct record_dropped *runs = (const void *)trace.data;
    size_t run_count = trace.size / sizeof *runs;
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
    buffer_free(&trace);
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
    *recording = (struct recording){.path = path};
    DIR *directory = opendir(path);
    if (!directory)
        return explain_unopened(path, errno, error);
    struct listing listing = {0};
    for (const struct dirent *entry = NULL; (entry = readdir(directory));)
        listing_note(&listing, path, entry->d_name);
    (void)closedir(directory);
    if (listing.has_segments && !listing.processes.size)
        listing_add_lone_process(&listing, path);

    struct recorded_process *processes = (void *)listing.processes.data;
    size_t count = listing.processes.size / sizeof *processes;
    recording->processes = processes;
    recording->process_count = count;
    if (listing.processes.failed) {
        recording_close(recording);
        return error_out_of_memory(error);
    }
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
    *recording = (struct recording){.path = recording->path};
}
