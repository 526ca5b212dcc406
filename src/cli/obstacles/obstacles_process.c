#include "cli/obstacles/obstacles_process.h"

#include "arch/arch.h"
#include "arch/machines.h"
#include "cli/common/agent_path.h"
#include "cli/common/program_file.h"
#include "clr/versions.h"
#include "diagnostics/runtime.h"
#include "os/freezer.h"
#include "os/process_descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    // The agent needs some for its sockets and the recording, and must leave some for the program.
    LEAST_SPARE_DESCRIPTORS = 16
};

bool obstacles_survey_access(const struct target *target, struct checks *checks)
{
    const char *name = "user";
    uid_t own = geteuid();
    if (own != 0 && own != target->uid) {
        checks_add(checks, name, CHECK_PROBLEM, "it belongs to another user (uid %u)", target->uid);
        return checks_advise(checks,
                             "Run jitledger as that user or as root: sudo -u '#%u' jitledger ...",
                             target->uid);
    }
    if (target->root < 0) {
        checks_add(checks, name, CHECK_PROBLEM, "the kernel denies access to /proc/%d/root",
                   target->pid);
        return checks_advise(
            checks, own == 0 ? "Give jitledger the capability SYS_PTRACE, or run it on the host."
                             : "Run jitledger as root: the process has privileges or a "
                               "group that this user's shell lacks.");
    }
    if (!target_impersonate(target)) {
        checks_add(checks, name, CHECK_PROBLEM, "jitledger may not act as its user (uid %u): %s",
                   target->uid, strerror(errno));
        return checks_advise(checks, "Run jitledger as that user, or give it the capabilities "
                                     "SETUID and SETGID.");
    }
    target_stop_impersonating(target);
    return checks_add(checks, name, CHECK_OK,
                      "it runs as uid %u, which is within this user's reach", target->uid);
}

// A runtime that is told to wait for a diagnostics monitor does so before it starts the finalizer
// thread.
static bool awaits_monitor(const struct target *target)
{
    return (target_variable(target, "DOTNET_DiagnosticPorts") ||
            target_variable(target, "DOTNET_DefaultDiagnosticPortSuspend")) &&
           !process_has_thread(target->process, ".NET Finalizer");
}

void obstacles_survey_state(const struct target *target, struct checks *checks)
{
    const char *name = "state";
    if (target->state == PROCESS_STOPPED) {
        checks_add(checks, name, CHECK_PROBLEM, "it is stopped");
        checks_advise(checks, "Let it go on: kill -CONT %d", target->pid);
    } else if (target->state == PROCESS_TRACED) {
        checks_add(checks, name, CHECK_PROBLEM, "it is stopped in a debugger");
        checks_advise(checks, "Let it go on, or detach the debugger.");
    } else if (process_is_frozen(target->process)) {
        checks_add(checks, name, CHECK_PROBLEM, "it is frozen, with its control group");
        checks_advise(checks, "Thaw it, as with 'docker unpause' or 'systemctl thaw'.");
    } else if (awaits_monitor(target)) {
        checks_add(checks, name, CHECK_PROBLEM, "its runtime has not finished starting");
        checks_advise(checks, SUSPENDED_ADVICE);
    } else if (process_spare_descriptors(target->process) < LEAST_SPARE_DESCRIPTORS) {
        checks_add(checks, name, CHECK_PROBLEM,
                   "it has nearly or wholly run out of file descriptors");
        checks_advise(checks, "Raise its limit: prlimit --pid %d --nofile=N", target->pid);
    } else {
        checks_add(checks, name, CHECK_OK, "it is running");
    }
}

// Classifying maps the file. That is safe here, because the kernel lets nobody change a file that
// is being executed.
static enum program_kind classify(const struct target *target)
{
    return program_file_describe(process_executable_path(target->process).text).kind;
}

// People often name the script or the launcher in place of the program that it started.
static pid_t find_dotnet_child(const struct target *target)
{
    struct buffer pids = {0};
    struct error ignored;
    pid_t found = 0;
    bool is_listed = target_list_pids(&pids, &ignored);
    for (size_t i = 0; is_listed && !found && i < pids.size / sizeof(pid_t); i++) {
        struct target other;
        if (target_open(&other, ((const pid_t *)pids.data)[i], &ignored) && other.is_dotnet &&
            other.parent == target->pid)
            found = other.pid;
        target_close(&other);
    }
    buffer_free(&pids);
    return found;
}

static bool explain_no_runtime(const struct target *target, struct checks *checks, const char *name)
{
    enum program_kind kind = classify(target);
    if (kind == PROGRAM_NATIVE_AOT) {
        checks_add(checks, name, CHECK_PROBLEM, "it is a Native AOT program, which has no JIT");
        return checks_advise(checks,
                             "To see what the JIT would do, publish it with -p:PublishAot=false.");
    }
    checks_add(checks, name, CHECK_PROBLEM, "it is not a .NET process: '%s' has no runtime loaded",
               target->name);
    pid_t child = find_dotnet_child(target);
    if (child)
        return checks_advise(checks, "Its child %d is one: name that.", child);
    return checks_advise(checks, "'jitledger ps' lists the .NET processes. If this one is only "
                                 "just starting, try again.");
}

bool obstacles_survey_runtime(const struct target *target, struct checks *checks)
{
    const char *name = "runtime";
    struct runtime_facts facts;
    if (!target->is_dotnet)
        return explain_no_runtime(target, checks, name);
    if (!runtime_read_version(target, &facts))
        return checks_add(checks, name, CHECK_OK,
                          "it runs .NET, of a version that its files do not tell");
    if (!runtime_version_is_supported(facts.major)) {
        checks_add(checks, name, CHECK_PROBLEM,
                   "it runs .NET %s, and jitledger needs .NET %u or later", facts.version,
                   runtime_version_oldest()->major);
        return checks_advise(checks,
                             "Run it on a newer runtime. With one installed, "
                             "DOTNET_ROLL_FORWARD=LatestMajor does that without a rebuild.");
    }
    if (runtime_version_find(facts.major)->is_unknown) {
        checks_add(checks, name, CHECK_WARNING,
                   "it runs .NET %s, which is newer than this jitledger", facts.version);
        return checks_advise(checks,
                             "Update jitledger. Until then, try it outside production first: "
                             "some facts will be unknown, and audits will lack evidence.");
    }
    return checks_add(checks, name, CHECK_OK, "it runs .NET %s", facts.version);
}

// Under an emulator the executable is the emulator, so the runtime's own file tells more.
unsigned obstacles_machine(const struct target *target)
{
    const char *library = target_library(target, "libcoreclr.so");
    int file = library ? target_open_path(target, library, O_RDONLY) : -1;
    if (file < 0)
        file = process_open_executable(target->process);
    if (file < 0)
        return arch_machine();
    unsigned machine = program_file_machine(file);
    (void)close(file);
    return machine;
}

struct platform obstacles_platform(const struct target *target)
{
    if (!target->libraries.size)
        return (struct platform){"", ""};
    bool has_musl = target_library(target, "ld-musl") ||
                    program_file_describe(process_executable_path(target->process).text).needs_musl;
    return (struct platform){has_musl ? "musl" : "glibc", machine_name(obstacles_machine(target))};
}

void obstacles_survey_platform(const struct target *target, struct checks *checks)
{
    const char *name = "platform";
    unsigned machine = obstacles_machine(target);
    char agent[PATH_MAX];
    struct error ignored;
    if (machine != arch_machine() && !agent_path_find(machine, agent, &ignored)) {
        checks_add(checks, name, CHECK_PROBLEM, "its architecture is %s, and the agent's is %s",
                   machine_name(machine), machine_name(arch_machine()));
        checks_advise(checks,
                      "Use one of jitledger's packages, which have agents for x64 and arm64, or "
                      "publish it for linux-%s.",
                      machine_name(arch_machine()));
    } else {
        const char *libc = obstacles_platform(target).libc;
        checks_add(checks, name, CHECK_OK, "it is built for %s%s%s, which the agent serves",
                   machine_name(machine), *libc ? " and " : "", libc);
    }
}
