#include "cli/obstacles/obstacles.h"

#include "cli/obstacles/obstacles_survey.h"
#include "control/launch.h"

#include <errno.h>

#define TRY_AGAIN "Try again in a few seconds."
#define REINSTALL "Install jitledger and its agent again, from the same build."

enum {
    MOST_ERRNO = 4095
};

// What the runtime's answers to an attach mean.
static const struct refusal {
    uint32_t status;
    const char *cause;
    const char *remedy;
} refusals[] = {
    {0x8007007E, "its runtime could not load the agent's library",
     "It may be out of file descriptors; or SELinux, AppArmor or a glibc older than 2.23 forbids "
     "it. Check its limits and the audit log."},
    {0x8007007F, "the library that it loaded is not the agent", REINSTALL},
    {0x80040111, "it has loaded an agent of another version, which does not know this jitledger",
     "Use the jitledger that loaded that agent, or restart the process."},
    {0x8007000E, "it is out of memory", "Raise its memory limit, and try again."},
    {0x8013136A, "its profiler slots are taken, or an agent is loaded already but does not answer",
     TRY_AGAIN " If that fails, restart the process."},
    {0x80131367, "another profiler is detaching from it", TRY_AGAIN},
    {0x80131368, "its runtime is too old for the agent", "Run it on .NET 8 or later."},
    {0x8013136F, "its runtime does not grant an attached profiler the events that the agent needs",
     "Record it from launch, with 'jitledger run' or 'jitledger env'."},
    {0x8013137C, "it was started with DOTNET_ProfApi_RejitOnAttach=0",
     "Restart it without that variable, or with 'jitledger run'."},
    {0x80131375, "the agent declined to load", REINSTALL},
    {0x80131379, "a background garbage collection did not end in time", TRY_AGAIN},
    {0x8013135B, "its runtime has not finished starting", SUSPENDED_ADVICE},
    {0x80131371, "its runtime has not finished starting", SUSPENDED_ADVICE},
    {0x80131385, "its runtime does not know the request to attach a profiler",
     "Run it on .NET 8 or later, with the JIT: Mono and Native AOT take no profilers."},
    {0x80131515, "its runtime does not support profilers, or has them turned off",
     "Restart it without DOTNET_EnableDiagnostics_Profiler=0, on .NET 8 or later."},
};

bool obstacles_check(const struct target *target, struct error *error)
{
    struct checks checks = {0};
    obstacles_survey(target, &checks);
    const struct check *problem = checks_first_problem(&checks);
    return !problem || error_set(error, "process %d cannot be attached: %s.\n%s", target->pid,
                                 problem->cause, problem->remedy);
}

static const char *advise_on_socket(int cause)
{
    switch (cause) {
    case ENOSPC:
    case EDQUOT:
        return "Make room in that folder, and try again.";
    case EMFILE:
    case ENFILE:
        return "The process is out of file descriptors. Raise its limit with prlimit --nofile, and "
               "try again.";
    case ENOMEM:
    case ENOBUFS:
        return "Raise the process's memory limit, and try again.";
    case EAFNOSUPPORT:
    case EPERM:
        return "Its sandbox must allow Unix sockets: check RestrictAddressFamilies and seccomp.";
    default:
        return "Make that folder writable for the process's user, and try again.";
    }
}

bool obstacles_explain_status(const struct target *target, uint32_t status, struct error *error)
{
    uint32_t cause = status - AGENT_STATUS_ERRNO_BASE;
    if (cause <= MOST_ERRNO)
        return error_set(error,
                         "process %d cannot be attached: the agent could not open its control "
                         "socket in '%s': %s.\n%s",
                         target->pid, target_temporary_folder(target), strerror((int)cause),
                         advise_on_socket((int)cause));
    if (!obstacles_check(target, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        if (refusals[i].status == status)
            return error_set(error, "process %d cannot be attached: %s (status 0x%08X).\n%s",
                             target->pid, refusals[i].cause, status, refusals[i].remedy);
    return error_set(error,
                     "process %d cannot be attached: its runtime refused the agent with status "
                     "0x%08X.\n" TRY_AGAIN " If that fails, record it from launch, with 'jitledger "
                     "run' or 'jitledger env'.",
                     target->pid, status);
}
