// Touches a target's files, with no more right to them than it has itself.
#include "diagnostics/target.h"
#include "diagnostics/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    MOST_RESOLVE_ATTEMPTS = 16
};

// Credentials belong to the whole process, and so does the memory of them.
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

// The real and saved ids stay root's, so this cannot be refused, and meanwhile the target's user
// can neither trace nor signal us.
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

static int open_in_root(int root, const char *path, int flags)
{
    // Opening a FIFO must not wait.
    flags |= O_CLOEXEC | (flags & O_PATH ? 0 : O_NOCTTY | O_NONBLOCK);
    struct open_how how = {
        .flags = (unsigned)flags,
        .mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? S_IRUSR | S_IWUSR : 0,
        .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS,
    };
    long file = -1;
    // EAGAIN means that something was renamed or mounted meanwhile.
    for (int i = 0; i < MOST_RESOLVE_ATTEMPTS; i++)
        if ((file = syscall(SYS_openat2, root, path, &how, sizeof how)) >= 0 || errno != EAGAIN)
            break;
    // Older seccomp profiles answer EPERM to a call that they do not know.
    return file < 0 && (errno == ENOSYS || errno == EPERM) ? walk_open(root, path, flags)
                                                           : (int)file;
}

int target_open_path(const struct target *target, const char *path, int flags)
{
    if (target->root < 0) {
        errno = EACCES;
        return -1;
    }
    if (!target_impersonate(target))
        return -1;
    int file = open_in_root(target->root, path, flags);
    target_stop_impersonating(target);
    return file;
}

// Returns an errno. Going through the file's own descriptor leaves no moment to swap in a link.
static int connect_to_file(const struct target *target, int connection, int file)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISSOCK(status.st_mode))
        return ENOTSOCK;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", file);
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    if (connect(connection, (const struct sockaddr *)&address, sizeof address) != 0 ||
        getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return errno;
    return peer.pid == target->pid ? 0 : EADDRINUSE;
}

int target_connect(const struct target *target, int folder, const char *name)
{
    if (strchr(name, '/')) {
        errno = EINVAL;
        return -1;
    }
    if (!target_impersonate(target))
        return -1;
    int file = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    int connection = file < 0 ? -1 : socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    int cause = connection < 0 ? errno : connect_to_file(target, connection, file);
    target_stop_impersonating(target);
    if (file >= 0)
        (void)close(file);
    if (cause && connection >= 0)
        (void)close(connection);
    errno = cause;
    return cause ? -1 : connection;
}
