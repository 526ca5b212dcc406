#include "os/freezer.h"

#include "os/proc_file.h"

#include <fcntl.h>
#include <limits.h>

// A frozen process looks asleep in /proc, and only its control group tells the difference. These
// rows cover cgroup v2, the hybrid layout and cgroup v1.
static const struct freezer {
    const char *controller; // as in /proc/PID/cgroup
    const char *mount;
    const char *file;
    const char *frozen;
} freezers[] = {
    {"0::", "/sys/fs/cgroup", "cgroup.events", "frozen 1"},
    {"0::", "/sys/fs/cgroup/unified", "cgroup.events", "frozen 1"},
    {":freezer:", "/sys/fs/cgroup/freezer", "freezer.state", "FROZEN"},
};

static bool freezer_holds(const struct freezer *freezer, const char *groups)
{
    const char *group = strstr(groups, freezer->controller);
    if (!group)
        return false;
    group += strlen(freezer->controller);
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s%.*s/%s", freezer->mount, (int)strcspn(group, "\n"), group,
                   freezer->file);
    struct buffer state = {0};
    // A group outside our cgroup namespace is named with "..", and is out of sight.
    bool holds = !strstr(path, "/../") && proc_read(AT_FDCWD, path, &state) &&
                 strstr(buffer_text(&state), freezer->frozen);
    buffer_free(&state);
    return holds;
}

bool process_is_frozen(int process)
{
    struct buffer groups = {0};
    bool is_frozen = false;
    if (proc_read(process, "cgroup", &groups))
        for (size_t i = 0; i < COUNT_OF(freezers) && !is_frozen; i++)
            is_frozen = freezer_holds(&freezers[i], buffer_text(&groups));
    buffer_free(&groups);
    return is_frozen;
}
