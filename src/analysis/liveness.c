#include "analysis/liveness.h"

#include "base/clock.h"
#include "base/hash.h"
#include "record/folder.h"
#include "record/layout.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t newest_segment(const struct recorded_process *process)
{
    struct buffer numbers = {0};
    uint64_t newest = 0;
    if (folder_list_segments(process->folder, 0, &numbers) == 0 && numbers.size)
        memcpy(&newest, numbers.data + numbers.size - sizeof newest, sizeof newest);
    buffer_free(&numbers);
    return newest;
}

static int open_segment(const struct recorded_process *process, uint64_t number)
{
    char name[32];
    (void)snprintf(name, sizeof name, SEGMENT_FILE_FORMAT, (unsigned long long)number);
    return folder_open_file(process->folder, name);
}

struct extent liveness_extent(const struct recorded_process *process)
{
    uint64_t segment = newest_segment(process);
    struct stat status = {.st_mtime = (time_t)(process->started_unix_ns / NS_PER_SECOND)};
    int file = open_segment(process, segment);
    if (file >= 0) {
        (void)fstat(file, &status);
        (void)close(file);
    }
    return (struct extent){hash_pair(segment, (uint64_t)status.st_size), status.st_mtime};
}

// A writer holds a lock on its open segment, which shows in any pid namespace and dies with it.
bool liveness_is_running(const struct recorded_process *process)
{
    uint64_t segment = newest_segment(process);
    int file = open_segment(process, segment);
    if (file < 0)
        return false;
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    bool is_locked = fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    (void)close(file);
    return is_locked || newest_segment(process) != segment;
}
