#include "cli/attachment/agent_loading.h"

#include "cli/attachment/agent_staging.h"
#include "cli/obstacles/obstacles.h"
#include "control/launch.h"
#include "diagnostics/runtime.h"
#include "diagnostics/runtime_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

#define STATUS_SLOT_TAKEN UINT32_C(0x8013136A)

enum {
    LOADING_SECONDS = 60,
    // An agent opens its socket soon after launch, and again within 2 s if the socket is deleted.
    SOCKET_SECONDS = 3,
    EXITING_TICKS = 10
};

// If two commands each loaded a copy, the process would have two agents, so loading needs a lock.
// The lock is on the process's folder in its own /proc, which is the same file from inside and
// outside a container.
static int open_attach_lock(const struct target *target)
{
    struct process_path path = process_folder_path(target->inner_pid);
    int lock = target_open_path(target, path.text, O_RDONLY | O_DIRECTORY);
    return lock >= 0 ? lock : openat(target->process, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static bool take_attach_lock(int lock, struct waiter *waiter, struct error *error)
{
    waiter_begin(waiter, "be released by another jitledger that is attaching", LOADING_SECONDS);
    while (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        if (!waiter_pause(waiter, error))
            return false;
    return true;
}

static int await_socket(struct waiter *waiter, struct control_folder *folder, struct error *error)
{
    waiter_begin(waiter, "open the agent's control socket", SOCKET_SECONDS);
    int socket = control_folder_connect(folder, waiter->target);
    while (socket < 0 && waiter_pause(waiter, error))
        socket = control_folder_connect(folder, waiter->target);
    return socket;
}

static bool attach_to_either_slot(const struct target *target, const char *path, uint32_t *status,
                                  struct error *error)
{
    return runtime_attach_profiler(target, AGENT_CLASS_ID, path, status, error) &&
           (*status != STATUS_SLOT_TAKEN ||
            runtime_attach_profiler(target, AGENT_BESIDE_CLASS_ID, path, status, error));
}

static bool load_copy(const struct target *target, struct error *error)
{
    control_folder_remove_stale(target);
    struct agent_staging staging;
    if (!agent_staging_make(&staging, target, error))
        return false;
    uint32_t status = 0;
    bool is_answered = attach_to_either_slot(target, staging.path, &status, error);
    agent_staging_remove(&staging, target);
    return is_answered && (!status || obstacles_explain_status(target, status, error));
}

// The library stays mapped after an attach that failed, and after the agent declined at launch.
// Given the same path, the process's loader hands out that copy again. An agent that is already at
// work refuses the attach.
static bool load_again(const struct target *target, const char *path, struct error *error)
{
    uint32_t status = 0;
    if (!attach_to_either_slot(target, path, &status, error))
        return false;
    if (status == STATUS_SLOT_TAKEN)
        return error_set(error,
                         "process %d has the agent loaded, but no control socket in %s.\n"
                         "Check that the process can write there, and that the folder has room.",
                         target->pid, target_temporary_folder(target));
    return !status || obstacles_explain_status(target, status, error);
}

// A command that was killed may have left the runtime still loading its copy of the agent, and our
// copy would then be a second agent. The runtime takes requests in order, so once it answers
// another request, it has finished.
static void clear_up_after_killed_command(const struct target *target)
{
    struct runtime_facts facts;
    struct error ignored;
    if (control_folder_remove_abandoned_copies(target))
        (void)runtime_describe(target, &facts, &ignored);
}

static int connect_under_lock(struct waiter *waiter, struct control_folder *folder,
                              struct error *error)
{
    const struct target *target = waiter->target;
    clear_up_after_killed_command(target);
    char mapped[PATH_MAX];
    bool is_mapped = process_find_mapped_file(target->process, AGENT_FILE, mapped);
    int socket = is_mapped ? await_socket(waiter, folder, error) : -1;
    if (socket >= 0)
        return socket;
    waiter_begin(waiter, "load the agent", LOADING_SECONDS);
    if (!waiter_may_go_on(waiter, error) ||
        !(is_mapped ? load_again(target, mapped, error) : load_copy(target, error)))
        return -1;
    return await_socket(waiter, folder, error);
}

static int connect_or_load(struct waiter *waiter, struct control_folder *folder,
                           struct error *error)
{
    if (!obstacles_check(waiter->target, error))
        return -1;
    clear_up_after_killed_command(waiter->target);
    int socket = control_folder_connect(folder, waiter->target);
    if (socket >= 0)
        return socket;
    int lock = open_attach_lock(waiter->target);
    if (take_attach_lock(lock, waiter, error))
        socket = connect_under_lock(waiter, folder, error);
    if (lock >= 0)
        (void)close(lock);
    return socket;
}

// A runtime deletes its socket before it exits. If the process is ending, this replaces the error,
// because any other diagnosis would mislead.
static void explain_if_ended(const struct target *target, struct error *error)
{
    struct runtime_socket found;
    runtime_socket_find(target, &found);
    bool may_be_exiting = target->is_dotnet && found.state != RUNTIME_SOCKET_PRESENT &&
                          found.state != RUNTIME_SOCKET_UNREACHABLE;
    for (int tick = 0; may_be_exiting && tick < EXITING_TICKS && target_is_alive(target); tick++)
        (void)poll(NULL, 0, WAITER_TICK_MS);
    if (!target_is_alive(target))
        error_set(error, "process %d has ended.", target->pid);
}

int agent_loading_connect(struct waiter *waiter, struct control_folder *folder, struct error *error)
{
    int socket = connect_or_load(waiter, folder, error);
    if (socket < 0)
        explain_if_ended(waiter->target, error);
    if (socket < 0 && !target_is_alive(waiter->target))
        control_folder_remove_unfinished(waiter->target);
    return socket;
}
