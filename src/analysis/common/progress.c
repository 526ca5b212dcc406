#include "analysis/common/progress.h"

#include "base/clock.h"
#include "record/folder.h"

#include <dirent.h>
#include <sys/stat.h>

enum {
    RECORDS_PER_CLOCK_READ = 256
};

#define FIRST_DELAY_NS (500 * NS_PER_MS)
#define REFRESH_NS (200 * NS_PER_MS)

static void (*watcher)(int percent);
static uint64_t due_ns;

void progress_watch(void (*show)(int percent))
{
    watcher = show;
    due_ns = clock_ns(CLOCK_MONOTONIC) + FIRST_DELAY_NS;
}

// Returns the size of all segments, plus 1 so that it is safe to divide by.
static uint64_t total_bytes_of(const struct recording *recording)
{
    uint64_t bytes = 1;
    for (size_t i = 0; i < recording->process_count; i++) {
        DIR *folder = opendir(recording->processes[i].folder);
        if (!folder)
            continue;
        uint64_t number = 0;
        struct stat status;
        for (const struct dirent *entry = NULL; (entry = readdir(folder));)
            if (folder_parse_segment_name(entry->d_name, &number) &&
                fstatat(dirfd(folder), entry->d_name, &status, 0) == 0)
                bytes += (uint64_t)status.st_size;
        (void)closedir(folder);
    }
    return bytes;
}

void progress_advance(struct progress *progress, const struct cursor *cursor)
{
    if (!watcher || ++progress->records % RECORDS_PER_CLOCK_READ ||
        clock_ns(CLOCK_MONOTONIC) < due_ns)
        return;
    due_ns = clock_ns(CLOCK_MONOTONIC) + REFRESH_NS;
    if (!progress->is_shown)
        progress->total_bytes = total_bytes_of(progress->recording);
    progress->is_shown = true;
    // The recording may have grown since it was measured, so the figure can pass 100.
    uint64_t percent =
        (progress->earlier_bytes + cursor_bytes_read(cursor)) * 100 / progress->total_bytes;
    watcher(percent < 99 ? (int)percent : 99);
}

void progress_end_process(struct progress *progress, const struct cursor *cursor)
{
    if (watcher)
        progress->earlier_bytes += cursor_bytes_read(cursor);
}

void progress_end(struct progress *progress)
{
    if (watcher && progress->is_shown)
        watcher(PROGRESS_DONE);
}
