#include "cli/obstacles/obstacles_files.h"

#include "arch/arch.h"
#include "cli/common/agent_path.h"
#include "cli/obstacles/agent_presence.h"
#include "cli/obstacles/obstacles_process.h"
#include "diagnostics/runtime_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <unistd.h>

#define NOEXEC "is on a noexec mount"

enum {
    // "/dotnet-diagnostic-PID-TICKS-socket", with the shortest likely numbers.
    SOCKET_NAME_BYTES = 32
};

static const char *explain_closed(int cause)
{
    switch (cause) {
    case ENOENT:
        return "does not exist where the process runs";
    case ENOTDIR:
        return "is not a folder";
    case EACCES:
        return "is closed to the process's user";
    default:
        return "cannot be opened";
    }
}

static bool may_write(const struct target *target, int folder)
{
    if (!target_impersonate(target))
        return false;
    bool may = faccessat(folder, ".", W_OK | X_OK, AT_EACCESS) == 0;
    target_stop_impersonating(target);
    return may;
}

const char *obstacles_folder_fault(const struct target *target, const char *path, bool holds_code)
{
    int folder = target_open_path(target, path, O_PATH | O_DIRECTORY);
    if (folder < 0)
        return explain_closed(errno);
    struct statvfs mount = {0};
    (void)fstatvfs(folder, &mount);
    const char *fault = NULL;
    if (mount.f_flag & ST_RDONLY)
        fault = "is read-only";
    else if (!may_write(target, folder))
        fault = "is not writable for the process's user";
    else if ((mount.f_blocks && (target->uid ? mount.f_bavail : mount.f_bfree) == 0) ||
             (mount.f_files && !mount.f_ffree))
        fault = "is full";
    else if (holds_code && mount.f_flag & ST_NOEXEC)
        fault = NOEXEC;
    (void)close(folder);
    return fault;
}

static const char *examine_library(const struct target *target, const char *path,
                                   struct stat *status)
{
    int file = target_open_path(target, path, O_RDONLY);
    if (file < 0)
        return explain_closed(errno);
    struct statvfs mount = {0};
    (void)fstatvfs(file, &mount);
    bool is_file = fstat(file, status) == 0 && S_ISREG(status->st_mode);
    (void)close(file);
    if (!is_file)
        return "is not a file";
    return mount.f_flag & ST_NOEXEC ? NOEXEC : NULL;
}

const char *obstacles_library_fault(const struct target *target, const char *path)
{
    struct stat status;
    return examine_library(target, path, &status);
}

bool obstacles_allow_in_place(const struct target *target, const char *agent)
{
    struct stat ours = {0}, theirs = {0};
    return stat(agent, &ours) == 0 && !examine_library(target, agent, &theirs) &&
           ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

size_t obstacles_staging_folders(const struct target *target,
                                 const char *folders[MOST_STAGING_FOLDERS])
{
    const char *const others[MOST_STAGING_FOLDERS - 1] = {
        "/dev/shm",
        "/var/tmp",
        "/tmp",
        target_variable(target, "XDG_RUNTIME_DIR"),
        target_variable(target, "HOME"),
    };
    size_t count = 0;
    folders[count++] = target_temporary_folder(target);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i] && others[i][0] == '/' && strcmp(others[i], folders[0]) != 0)
            folders[count++] = others[i];
    return count;
}

bool obstacles_survey_temporary_folder(const struct target *target, struct checks *checks)
{
    const char *name = "temporary-folder";
    const char *folder = target_temporary_folder(target);
    const char *fault = obstacles_folder_fault(target, folder, false);
    if (!fault)
        return checks_add(checks, name, CHECK_OK, "it can write to '%s'", folder);
    checks_add(checks, name, CHECK_PROBLEM, "its temporary folder '%s' %s", folder, fault);
    return checks_advise(checks,
                         "The runtime and the agent keep their sockets there. Make it writable, "
                         "with some room: in a read-only container, mount a tmpfs or an emptyDir "
                         "there, or set TMPDIR. If it was so at launch, restart the process too.");
}

static void explain_no_socket(const struct target *target, struct checks *checks, const char *name,
                              enum check_status status)
{
    const char *folder = target_temporary_folder(target);
    if (strlen(folder) + SOCKET_NAME_BYTES >= sizeof((struct sockaddr_un){0}).sun_path) {
        checks_add(checks, name, status,
                   "its TMPDIR is too long for the address of a diagnostics socket");
        checks_advise(checks, "Restart it with a TMPDIR of at most 60 bytes.");
        return;
    }
    checks_add(checks, name, status, "its runtime has made no diagnostics socket in '%s'", folder);
    checks_advise(checks, "If it is only just starting, try again. Otherwise that folder was "
                          "missing or not writable at launch: restart it.");
}

// An idle agent needs the socket only to learn of the dynamic methods made before an attach.
void obstacles_survey_socket(const struct target *target, struct checks *checks)
{
    const char *name = "diagnostics-socket";
    enum agent_presence agent = obstacles_find_agent(target);
    enum check_status status = agent == PRESENCE_NONE ? CHECK_PROBLEM : CHECK_WARNING;
    struct runtime_socket found;
    runtime_socket_find(target, &found);
    if (found.state == RUNTIME_SOCKET_PRESENT) {
        checks_add(checks, name, CHECK_OK, "it listens on '%s/%s'", found.folder, found.name);
    } else if (agent == PRESENCE_RECORDING) {
        checks_add(checks, name, CHECK_OK, "joining its recording needs no diagnostics socket");
    } else if (found.state == RUNTIME_SOCKET_DELETED) {
        checks_add(checks, name, status, "its diagnostics socket '%s/%s' was deleted", found.folder,
                   found.name);
        checks_advise(checks,
                      "Only a restart makes a new one. Keep cleaners away from it: add the "
                      "line 'x %s/dotnet-diagnostic-*' to /etc/tmpfiles.d/dotnet.conf.",
                      found.folder);
    } else if (found.state == RUNTIME_SOCKET_UNREACHABLE) {
        checks_add(checks, name, status, "its diagnostics socket '%s/%s' is out of reach: %s",
                   found.folder, found.name, strerror(found.cause));
        checks_advise(checks, "Let the process's user enter that folder.");
    } else {
        explain_no_socket(target, checks, name, status);
    }
}

// Returns the first folder that can hold the agent, or NULL. `faults` gets what is wrong with each
// folder before it.
static const char *find_staging_folder(const struct target *target, struct buffer *faults)
{
    const char *folders[MOST_STAGING_FOLDERS];
    size_t count = obstacles_staging_folders(target, folders);
    for (size_t i = 0; i < count; i++) {
        const char *fault = obstacles_folder_fault(target, folders[i], true);
        if (!fault)
            return folders[i];
        buffer_printf(faults, "%s'%s' %s", i ? ", " : "", folders[i], fault);
    }
    return NULL;
}

void obstacles_survey_staging(const struct target *target, struct checks *checks)
{
    const char *name = "agent";
    char agent[PATH_MAX];
    struct error error;
    struct buffer faults = {0};
    const char *folder = find_staging_folder(target, &faults);
    enum agent_presence presence = obstacles_find_agent(target);
    if (presence != PRESENCE_NONE) {
        checks_add(checks, name, CHECK_OK, "the agent is loaded, and %s",
                   presence == PRESENCE_RECORDING ? "recording" : "idle");
    } else if (target->has_agent) {
        checks_add(checks, name, CHECK_OK, "it has the agent's library, which is not at work");
    } else if (!agent_path_find(obstacles_machine(target), agent, &error) &&
               !agent_path_find(arch_machine(), agent, &error)) {
        // The lack of another processor's agent is for the platform's check to tell.
        checks_add_error(checks, name, &error);
    } else if (folder) {
        checks_add(checks, name, CHECK_OK, "it can load a copy of the agent from '%s'", folder);
    } else if (obstacles_allow_in_place(target, agent)) {
        checks_add(checks, name, CHECK_OK, "it can load the agent from '%s'", agent);
    } else {
        checks_add(checks, name, CHECK_PROBLEM,
                   "there is no folder from which it can load the agent: %s", buffer_text(&faults));
        checks_advise(checks,
                      "Mount one of them writable and without noexec, or let the process read and "
                      "execute '%s' at that same path.",
                      agent);
    }
    buffer_free(&faults);
}
