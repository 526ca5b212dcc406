// The kernel lets new threads inherit only an event that is bound to one processor. So each thread
// gets an event for each processor, and all events of a processor write into one ring.
#include "os/sampler.h"

#include "base/text.h"
#include "os/proc_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    // A user may lock twice this for each processor, so two samplers fit.
    RING_BYTES = 256 * 1024,
    MOST_TRIES = 3,
};

// `page` is NULL until an event for that processor has been opened.
struct ring {
    struct perf_event_mmap_page *page;
    size_t page_bytes, bytes;
    int descriptor;
};

static size_t ring_count(const struct sampler *sampler)
{
    return sampler->rings.size / sizeof(struct ring);
}

void sampler_close(struct sampler *sampler)
{
    const struct ring *rings = (const struct ring *)sampler->rings.data;
    for (size_t i = 0; i < ring_count(sampler); i++)
        if (rings[i].page)
            (void)munmap(rings[i].page, rings[i].page_bytes + rings[i].bytes);
    const int *descriptors = (const int *)sampler->descriptors.data;
    for (size_t i = 0; i < sampler->descriptors.size / sizeof *descriptors; i++)
        (void)close(descriptors[i]);
    buffer_free(&sampler->rings);
    buffer_free(&sampler->descriptors);
}

static int map_ring(struct ring *ring, int descriptor)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    for (size_t bytes = RING_BYTES; bytes >= page_bytes; bytes /= 2) {
        void *memory =
            mmap(NULL, page_bytes + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        if (memory != MAP_FAILED) {
            *ring = (struct ring){memory, page_bytes, bytes, descriptor};
            return 0;
        }
    }
    return ENOBUFS;
}

// Returns an errno. Thread 0 is this one.
static int open_thread(struct sampler *sampler, pid_t thread)
{
    struct perf_event_attr wanted = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof wanted,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = SAMPLER_INTERVAL_NS,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN,
        .disabled = !thread,
        .enable_on_exec = !thread,
        .inherit = 1,
        .mmap = 1,
        .task = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .exclude_callchain_kernel = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
    struct ring *rings = (struct ring *)sampler->rings.data;
    for (size_t processor = 0; processor < ring_count(sampler); processor++) {
        int descriptor = (int)syscall(SYS_perf_event_open, &wanted, thread, (int)processor, -1,
                                      PERF_FLAG_FD_CLOEXEC);
        // The processor is offline, or the thread has ended.
        if (descriptor < 0 && (errno == ENODEV || errno == ESRCH))
            continue;
        if (descriptor < 0)
            return errno;
        buffer_append(&sampler->descriptors, &descriptor, sizeof descriptor);
        if (sampler->descriptors.failed) {
            (void)close(descriptor);
            return ENOMEM;
        }
        int cause = !rings[processor].page ? map_ring(&rings[processor], descriptor)
                    : ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, rings[processor].descriptor) == 0
                        ? 0
                        : errno;
        if (cause)
            return cause;
    }
    return 0;
}

static int begin(struct sampler *sampler)
{
    for (long i = sysconf(_SC_NPROCESSORS_CONF); i > 0; i--)
        buffer_append(&sampler->rings, &(struct ring){0}, sizeof(struct ring));
    return sampler->rings.failed ? ENOMEM : 0;
}

static bool explain(struct sampler *sampler, int cause, struct error *error)
{
    sampler_close(sampler);
    struct buffer setting = {0};
    long paranoia = proc_read(AT_FDCWD, "/proc/sys/kernel/perf_event_paranoid", &setting)
                        ? strtol(buffer_text(&setting), NULL, 10)
                        : 0;
    buffer_free(&setting);
    bool is_denied = cause == EACCES || cause == EPERM;
    if (is_denied && paranoia > 2)
        return error_set(error,
                         "kernel.perf_event_paranoid is %ld. Allow it with 'sysctl "
                         "kernel.perf_event_paranoid=2', or run jitledger as root.",
                         paranoia);
    if ((is_denied || cause == ENOSYS) && prctl(PR_GET_SECCOMP) > 0)
        return error_set(error, "a seccomp filter forbids perf_event_open, as Docker's does. Start "
                                "the container with '--cap-add PERFMON', or attach from the host.");
    if (is_denied)
        return error_set(error,
                         "the kernel denied perf_event_open. Check kernel.perf_event_paranoid, "
                         "which must be 2 or less, and the policy of SELinux or AppArmor.");
    if (cause == ENOBUFS)
        return error_set(error, "no memory may be locked for the samples. Raise "
                                "kernel.perf_event_mlock_kb, or 'ulimit -l'.");
    if (cause == EMFILE)
        return error_set(
            error, "it takes a descriptor for each thread and processor. Raise 'ulimit -Hn'.");
    return error_set(error,
                     "perf_event_open failed: %s. Use a kernel that has CONFIG_PERF_EVENTS; "
                     "sandboxes such as gVisor lack it.",
                     strerror(cause));
}

bool sampler_open_for_children(struct sampler *sampler, struct error *error)
{
    int cause = begin(sampler);
    cause = cause ? cause : open_thread(sampler, 0);
    return !cause || explain(sampler, cause, error);
}

static void list_threads(int process, struct buffer *threads)
{
    buffer_clear(threads);
    DIR *folder = proc_list(process, "task");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        uint64_t thread = 0;
        if (text_take_number(&name, &thread))
            buffer_append(threads, &(pid_t){(pid_t)thread}, sizeof(pid_t));
    }
    if (folder)
        (void)closedir(folder);
}

// A thread that starts meanwhile may or may not inherit its events, and giving it its own could
// count it twice. So all begins again until no thread has come or gone.
bool sampler_open_for_process(struct sampler *sampler, int process, struct error *error)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    struct buffer before = {0}, after = {0};
    int cause = 0;
    sampler->may_lack_threads = true;
    for (int i = 0; i < MOST_TRIES && !cause && sampler->may_lack_threads; i++) {
        sampler_close(sampler);
        list_threads(process, &before);
        cause = before.failed ? ENOMEM : begin(sampler);
        for (size_t k = 0; k < before.size / sizeof(pid_t) && !cause; k++)
            cause = open_thread(sampler, ((const pid_t *)before.data)[k]);
        list_threads(process, &after);
        sampler->may_lack_threads = !span_equals(buffer_span(&before), buffer_span(&after));
    }
    buffer_free(&before);
    buffer_free(&after);
    return !cause || explain(sampler, cause, error);
}

void sampler_drain(struct sampler *sampler, struct buffer *events)
{
    const struct ring *rings = (const struct ring *)sampler->rings.data;
    for (const struct ring *ring = rings; ring < rings + ring_count(sampler); ring++) {
        if (!ring->page)
            continue;
        const uint8_t *data = (const uint8_t *)ring->page + ring->page_bytes;
        uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
        size_t size = head - ring->page->data_tail, start = ring->page->data_tail % ring->bytes;
        size_t first = size < ring->bytes - start ? size : ring->bytes - start;
        buffer_append(events, data + start, first);
        buffer_append(events, data, size - first);
        __atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
    }
}

// The runtime keeps the JIT's code in a file that exists only in memory.
static struct span file_path(const char *name)
{
    struct span path = proc_undeleted_path(name);
    bool is_anonymous = span_starts_with(path, "//") || span_starts_with(path, "/memfd:") ||
                        span_starts_with(path, "/dev/");
    return !is_anonymous && (name[0] == '/' || span_is(path, "[vdso]")) ? path : (struct span){0};
}

static void read_sample(struct reader *fields, struct sampler_event *event)
{
    event->pid = reader_u32(fields);
    (void)reader_u32(fields);
    event->time_ns = reader_u64(fields);
    // The chain opens with a mark that says that it is of user space.
    uint64_t count = reader_u64(fields);
    (void)reader_u64(fields);
    event->chain = reader_take(fields, (count - 1) * sizeof(uint64_t));
    event->kind = event->chain.size ? SAMPLER_SAMPLE : SAMPLER_OTHER;
}

bool sampler_next_event(struct reader *events, struct sampler_event *event)
{
    uint32_t type = reader_u32(events);
    (void)reader_u16(events);
    struct reader fields =
        reader_of(reader_take(events, reader_u16(events) - sizeof(struct perf_event_header)));
    *event = (struct sampler_event){0};
    if (type == PERF_RECORD_SAMPLE) {
        read_sample(&fields, event);
    } else if (type == PERF_RECORD_MMAP) {
        event->kind = SAMPLER_MAPPING;
        event->pid = (uint32_t)reader_u64(&fields);
        event->start = reader_u64(&fields);
        event->size = reader_u64(&fields);
        (void)reader_u64(&fields);
        event->path =
            file_path(reader_left(&fields) ? (const char *)fields.data + fields.offset : "");
    } else if (type == PERF_RECORD_EXIT) {
        event->pid = (uint32_t)reader_u64(&fields);
        event->kind = reader_u32(&fields) == event->pid ? SAMPLER_EXIT : SAMPLER_OTHER;
    } else if (type == PERF_RECORD_LOST) {
        event->kind = SAMPLER_LOSS;
        (void)reader_u64(&fields);
        event->lost = reader_u64(&fields);
    }
    return !events->failed;
}

void sampler_list_mappings(pid_t pid, int process,
                           void (*take)(void *context, const struct sampler_event *mapping),
                           void *context)
{
    FILE *maps = proc_open(process, "maps");
    char *line = NULL;
    for (size_t capacity = 0; maps && getline(&line, &capacity, maps) > 0;) {
        char *rest = NULL;
        uint64_t start = strtoull(line, &rest, 16);
        uint64_t end = strtoull(rest + 1, &rest, 16);
        line[strcspn(line, "\n")] = '\0';
        const char *name = strpbrk(rest, "/[");
        if (name && strlen(rest) > 3 && rest[3] == 'x')
            take(context, &(struct sampler_event){SAMPLER_MAPPING, (uint32_t)pid, .start = start,
                                                  .size = end - start, .path = file_path(name)});
    }
    free(line);
    if (maps)
        (void)fclose(maps);
}
