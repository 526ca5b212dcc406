#include "analysis/common/liveness.h"

#include "base/clock.h"
#include "base/hash.h"
#include "os/atomic_file.h"
#include "record/owner.h"
#include "record/seal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// Removes the last number from the list and returns it, or returns 0 if the list is empty.
static uint64_t take_last(struct buffer *numbers)
{
    uint64_t last = 0;
    if (numbers->size) {
        memcpy(&last, numbers->data + numbers->size - sizeof last, sizeof last);
        buffer_truncate(numbers, numbers->size - sizeof last);
    }
    return last;
}

// Returns the number of the process's newest segment, or 0. Stray segments do not count.
static uint64_t newest_segment(const struct recorded_process *process)
{
    struct buffer numbers = {0};
    (void)folder_list_segments(process->folder, 0, &numbers);
    uint64_t newest = take_last(&numbers);
    while (numbers.size && owner_disowns(process->folder, recording_process_id(process), newest))
        newest = take_last(&numbers);
    buffer_free(&numbers);
    return newest;
}

struct extent liveness_extent(const struct recorded_process *process)
{
    uint64_t segment = newest_segment(process);
    struct stat status = {.st_mtime = (time_t)(process->started_unix_ns / NS_PER_SECOND)};
    int file = folder_open_segment(process->folder, segment);
    if (file >= 0) {
        (void)fstat(file, &status);
        (void)close(file);
    }
    return (struct extent){hash_pair(segment, (uint64_t)status.st_size), status.st_mtime};
}

// A writer holds a lock on its open segment. The lock is visible from any pid namespace, and the
// kernel releases it when the writer dies. A segment that appears during the test also shows that
// the writer is running.
bool liveness_is_running(const struct recorded_process *process)
{
    uint64_t segment = newest_segment(process);
    int file = folder_open_segment(process->folder, segment);
    if (file < 0)
        return false;
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    bool is_locked = fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    (void)close(file);
    return is_locked || newest_segment(process) != segment;
}

void liveness_seal_if_ended(const struct recorded_process *process)
{
    struct seal_verdict earlier;
    if (seal_check(process->folder, &earlier) || liveness_is_running(process))
        return;
    struct buffer numbers = {0};
    struct buffer seal = {0};
    struct buffer path = {0};
    struct process_id id = recording_process_id(process);
    int error = owner_list_segments(process->folder, id, 0, &numbers, &(struct strays){0});
    seal_encode(process->folder, id, buffer_span(&numbers), &seal);
    buffer_printf(&path, "%s/" SEAL_FILE, process->folder);
    if (!error && numbers.size && !seal.failed && !path.failed)
        (void)atomic_file_save(buffer_text(&path), 0600, buffer_span(&seal));
    buffer_free(&numbers);
    buffer_free(&seal);
    buffer_free(&path);
}
