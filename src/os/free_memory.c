#include "os/free_memory.h"

#include "os/proc_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>

// For cgroup v2 and v1.
static const struct controller {
    const char *name; // as in /proc/PID/cgroup
    const char *mount;
    const char *limit;
    const char *use; // a line of memory.stat, which leaves out the cache that can be given back
} controllers[] = {
    {"0::", "/sys/fs/cgroup", "memory.max", "anon "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "},
};

// The number after the first `label` in the file, or UINT64_MAX.
static uint64_t number_in(const char *folder, const char *name, const char *label)
{
    struct buffer path = {0};
    struct buffer text = {0};
    buffer_printf(&path, "%s/%s", folder, name);
    const char *found =
        proc_read(AT_FDCWD, buffer_text(&path), &text) ? strstr(buffer_text(&text), label) : NULL;
    char *end = NULL;
    uint64_t number = found ? strtoull(found + strlen(label), &end, 10) : 0;
    if (!found || end == found + strlen(label))
        number = UINT64_MAX;
    buffer_free(&path);
    buffer_free(&text);
    return number;
}

// A group is also bound by those above it.
static uint64_t left_in_groups(const struct controller *controller, const char *groups,
                               uint64_t least)
{
    const char *group = strstr(groups, controller->name);
    if (!group)
        return least;
    group += strlen(controller->name);
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%s%.*s/", controller->mount, (int)strcspn(group, "\n"),
                   group);
    for (char *end = NULL; (end = strrchr(folder + strlen(controller->mount), '/'));) {
        *end = '\0';
        uint64_t limit = number_in(folder, controller->limit, "");
        uint64_t use = number_in(folder, "memory.stat", controller->use);
        uint64_t left = limit > use ? limit - use : 0;
        if (limit != UINT64_MAX && use != UINT64_MAX && left < least)
            least = left;
    }
    return least;
}

uint64_t free_memory_bytes(void)
{
    uint64_t kibibytes = number_in("/proc", "meminfo", "MemAvailable:");
    uint64_t least = kibibytes == UINT64_MAX ? kibibytes : kibibytes * 1024;
    struct buffer groups = {0};
    if (proc_read(AT_FDCWD, "/proc/self/cgroup", &groups))
        for (size_t i = 0; i < COUNT_OF(controllers); i++)
            least = left_in_groups(&controllers[i], buffer_text(&groups), least);
    buffer_free(&groups);
    return least;
}
