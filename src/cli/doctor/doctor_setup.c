#include "cli/doctor/doctor_setup.h"

#include "arch/arch.h"
#include "cli/common/agent_path.h"
#include "cli/common/program_file.h"
#include "cli/launch/launch_variables.h"
#include "clr/versions.h"
#include "os/own_executable.h"

#include <dirent.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void check_agent(const struct target *self, struct checks *checks)
{
    const char *name = "agent";
    char path[PATH_MAX];
    struct error error;
    if (!agent_path_find(arch_machine(), path, &error)) {
        checks_add_error(checks, name, &error);
        return;
    }
    const char *fault = obstacles_library_fault(self, path);
    if (fault) {
        checks_add(checks, name, CHECK_PROBLEM, "the agent '%s' %s", path, fault);
        checks_advise(checks, "Install jitledger where libraries may be executed.");
        return;
    }
    if (program_file_describe(path).is_whole) {
        checks_add(checks, name, CHECK_OK, "the agent '%s' is whole, and built for this processor",
                   path);
    } else {
        checks_add(checks, name, CHECK_PROBLEM,
                   "the agent does not load: '%s' is damaged, or built for another processor",
                   path);
        checks_advise(checks, "Install jitledger again, from a build for this machine.");
    }
}

static void check_variables(const struct target *self, struct checks *checks)
{
    const char *veto = launch_variables_find_veto();
    if (veto) {
        checks_add(checks, "diagnostics", CHECK_PROBLEM, "%s=0 turns profilers off", veto);
        checks_advise(checks, "Unset that variable. " KEEP_PROFILER_ADVICE);
    } else {
        checks_add(checks, "diagnostics", CHECK_OK, "no variable keeps the agent out");
    }
    const char *other = obstacles_other_profiler(self);
    if (other) {
        checks_add(checks, "profiler-slot", CHECK_WARNING,
                   "another profiler will hold the profiler slot: %s", other);
        checks_advise(checks, BESIDE_PROFILER_ADVICE);
    } else {
        checks_add(checks, "profiler-slot", CHECK_OK, "no other profiler is set up");
    }
}

static void check_folders(const struct target *self, struct checks *checks)
{
    const char *temporary = target_temporary_folder(self);
    const char *fault = obstacles_folder_fault(self, temporary, false);
    checks_add(checks, "temporary-folder", fault ? CHECK_WARNING : CHECK_OK, "'%s' %s", temporary,
               fault ? fault : "is writable");
    if (fault)
        checks_advise(checks, "'run' works without it, but nothing can attach to a program started "
                              "here. Set TMPDIR to a writable folder.");
    char here[PATH_MAX];
    fault = getcwd(here, sizeof here) ? obstacles_folder_fault(self, here, false) : "is gone";
    checks_add(checks, "output-folder", fault ? CHECK_WARNING : CHECK_OK, "the current folder %s",
               fault ? fault : "is writable");
    if (fault)
        checks_advise(checks, "Name another place for the recording, with -o DIR.");
}

// Returns the newest major version among the runtimes that the host has beside it.
static unsigned long list_runtimes(const char *host, struct buffer *versions)
{
    char real[PATH_MAX], folder[PATH_MAX + 32];
    if (!realpath(host, real))
        return 0;
    (void)snprintf(folder, sizeof folder, "%s/shared/Microsoft.NETCore.App", dirname(real));
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);
    unsigned long newest = 0;
    for (int i = 0; i < count; i++) {
        unsigned long major = strtoul(entries[i]->d_name, NULL, 10);
        if (major)
            buffer_printf(versions, "%s%s", versions->size ? ", " : "", entries[i]->d_name);
        newest = major > newest ? major : newest;
        free(entries[i]);
    }
    free(entries);
    return newest;
}

// What this finds is at most a warning, because an app may bring its own runtime.
static void check_runtimes(struct checks *checks)
{
    const char *name = "runtime";
    char host[PATH_MAX];
    struct buffer versions = {0};
    bool is_on_path = program_file_locate("dotnet", host);
    unsigned long newest = is_on_path ? list_runtimes(host, &versions) : 0;
    unsigned oldest_supported = runtime_version_oldest()->major;
    if (newest && newest < oldest_supported) {
        checks_add(checks, name, CHECK_WARNING, "'%s' has only .NET %s", host,
                   buffer_text(&versions));
        checks_advise(checks, "Install .NET %u or later, or record an app that brings its own.",
                      oldest_supported);
    } else if (newest) {
        checks_add(checks, name, CHECK_OK, "'%s' has .NET %s", host, buffer_text(&versions));
    } else {
        checks_add(checks, name, CHECK_OK, "PATH shows no runtime; the app needs .NET %u or later",
                   oldest_supported);
    }
    buffer_free(&versions);
}

void doctor_check_setup(struct checks *checks)
{
    struct target self;
    struct error error;
    if (target_open(&self, getpid(), &error)) {
        check_agent(&self, checks);
        check_runtimes(checks);
        check_variables(&self, checks);
        check_folders(&self, checks);
    } else {
        checks_add(checks, "proc", CHECK_PROBLEM,
                   PROCESS_FILE_SYSTEM " does not show jitledger's own process");
        checks_advise(checks, "Mount " PROCESS_FILE_SYSTEM " for this pid namespace.");
    }
    target_close(&self);
}
