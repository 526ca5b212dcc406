// The part of target.h that touches a target's files, with no more rights than the target has
// itself.
#include "diagnostics/target.h"
#include "os/process_descriptors.h"
#include "os/root_path.h"

#include <errno.h>
#include <grp.h>
#include <unistd.h>

// The credentials to go back to. They are global, because credentials belong to the whole process.
static struct {
    unsigned depth;
    gid_t gid;
    struct buffer groups;
} own;

static bool set_groups(const struct buffer *groups)
{
    return setgroups(groups->size / sizeof(gid_t), (const gid_t *)groups->data) == 0;
}

static bool remember_credentials(void)
{
    own.gid = getegid();
    buffer_clear(&own.groups);
    int count = getgroups(0, NULL);
    if (count <= 0)
        return count == 0;
    gid_t *groups = buffer_extend(&own.groups, (size_t)count * sizeof(gid_t));
    return groups && getgroups(count, groups) == count;
}

// The real and saved ids stay root's during an impersonation. So going back cannot be refused, and
// meanwhile the target's user can neither trace nor signal this process.
static void restore_credentials(void)
{
    int cause = errno;
    if (seteuid(0) == 0 && setegid(own.gid) == 0)
        (void)set_groups(&own.groups);
    errno = cause;
}

bool target_impersonate(const struct target *target)
{
    if (own.depth) {
        own.depth++;
        return true;
    }
    if (geteuid() != 0 || target->uid == 0)
        return true;
    if (!remember_credentials())
        return false;
    if (!set_groups(&target->groups) || setegid(target->gid) != 0 || seteuid(target->uid) != 0) {
        restore_credentials();
        return false;
    }
    own.depth = 1;
    return true;
}

void target_stop_impersonating(const struct target *target)
{
    (void)target;
    if (own.depth && --own.depth == 0)
        restore_credentials();
}

int target_open_path(const struct target *target, const char *path, int flags)
{
    if (target->root < 0) {
        errno = EACCES;
        return -1;
    }
    if (!target_impersonate(target))
        return -1;
    int file = root_path_open(target->root, path, flags);
    target_stop_impersonating(target);
    return file;
}

int target_connect(const struct target *target, int folder, const char *name)
{
    if (strchr(name, '/')) {
        errno = EINVAL;
        return -1;
    }
    if (!target_impersonate(target))
        return -1;
    int connection = process_connect(target->pid, folder, name);
    target_stop_impersonating(target);
    return connection;
}
