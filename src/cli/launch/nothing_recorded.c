#include "cli/launch/nothing_recorded.h"

#include "base/span.h"
#include "cli/common/program_file.h"
#include "cli/launch/launch_variables.h"
#include "diagnostics/proc.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define NOTHING "nothing was recorded: "
#define FOREIGN_REMEDY                                                                            \
    "It is built for another processor than jitledger is: publish it for this one, or record it " \
    "on a machine of its own kind."

// Programs whose job is to run another.
static const char *const wrappers[] = {
    "sh",      "bash",   "dash", "zsh",    "fish",   "busybox", "env",       "sudo",
    "su",      "doas",   "ssh",  "docker", "podman", "kubectl", "systemctl", "systemd-run",
    "timeout", "time",   "nice", "nohup",  "setsid", "taskset", "setpriv",   "runuser",
    "xargs",   "stdbuf", "make", "strace", "perf",   "unshare", "chroot",    "jitledger",
};

static bool is_wrapper(const char *program)
{
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        if (strcmp(path_file_name(program), wrappers[i]) == 0)
            return true;
    return false;
}

static bool loads_agent(const char *variable)
{
    static const char *const prefixes[] = {
        "CORECLR_" PROFILER,         "CORECLR_" ENABLE_PROFILER, "CORECLR_" LISTENERS,
        "CORECLR_" ENABLE_LISTENERS, "DOTNET_" PROFILER,         "DOTNET_" ENABLE_PROFILER,
        "DOTNET_" LISTENERS,         "DOTNET_" ENABLE_LISTENERS, "JITLEDGER_DIR",
    };
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (span_starts_with(span_of(variable), prefixes[i]))
            return true;
    return false;
}

// If `*word` is the option -u or --unset of env(1), returns the variable that it removes; otherwise
// NULL. If the variable is the next word, `*word` moves on to that.
static const char *take_unset_option(char ***word)
{
    struct span option = span_of(**word);
    if (span_is(option, "-u") || span_is(option, "--unset"))
        return (*word)[1] ? *++*word : NULL;
    if (span_starts_with(option, "--unset="))
        return **word + strlen("--unset=");
    return span_starts_with(option, "-u") ? **word + strlen("-u") : NULL;
}

// Repeats what a leading env(1) did to the environment, and returns the command that it ran.
// `culprit` becomes the word that changed the agent's variables. If env(1) has an option that we do
// not know, the whole command is returned.
static char **replay_env(char **command, const char **culprit)
{
    char **word = command + 1;
    for (; *word && **word == '-'; word++) {
        const char *removed = take_unset_option(&word);
        struct span option = span_of(*word);
        if (removed) {
            (void)unsetenv(removed);
            *culprit = loads_agent(removed) ? removed : *culprit;
        } else if (span_is(option, "-i") || span_is(option, "-") ||
                   span_is(option, "--ignore-environment")) {
            (void)clearenv();
            *culprit = *word;
        } else if (!span_is(option, "--")) {
            return command;
        }
    }
    for (; *word && strchr(*word, '='); word++) {
        (void)putenv(*word);
        *culprit = loads_agent(*word) ? *word : *culprit;
    }
    return *word ? word : command;
}

static enum program_kind classify(const char *program)
{
    char path[PATH_MAX];
    return program_file_locate(program, path) ? program_file_describe(path).kind
                                              : PROGRAM_UNREADABLE;
}

static const char *explain_veto(const char *variable, struct error *explanation)
{
    error_set(explanation,
              NOTHING "%s=0 turns profilers off, and jitledger does not override it.\n"
                      "Run the program without that variable. To allow the profiler and keep the "
                      "rest off, set DOTNET_EnableDiagnostics_IPC=0 and "
                      "DOTNET_EnableDiagnostics_Debugger=0 in its place.",
              variable);
    return "diagnostics-disabled";
}

static const char *explain_wrapper(const char *program, struct error *explanation)
{
    error_set(explanation,
              NOTHING "no .NET runtime loaded the agent under '%s', a script or wrapper that "
                      "jitledger cannot see into. What it ran may be:\n"
                      "  - not a .NET program, a Native AOT one, or one that failed to start;\n"
                      "  - started with DOTNET_EnableDiagnostics=0;\n"
                      "  - started without our CORECLR_* variables, as sudo, ssh, containers and "
                      "service managers do;\n"
                      "  - started with variables that name another profiler, such as "
                      "DOTNET_PROFILER.\n"
                      "Put 'jitledger run --' directly before the .NET program, or give that the "
                      "variables from 'jitledger env -o DIR'.",
              program);
    return "wrapper";
}

static const char *explain_host(const char *program, int exit_code, struct error *explanation)
{
    error_set(explanation,
              NOTHING "the .NET host '%s' ended with code %d before a runtime loaded the agent.\n"
                      "%s If the program did run, the agent could not be loaded: check that it is "
                      "not on a noexec mount.",
              program, exit_code,
              exit_code ? "Its own message above should say why: most often the app's path is "
                          "wrong, or the runtime that the app needs is not installed."
                        : "The host answers some options by itself; name an app, as in 'dotnet "
                          "App.dll'.");
    return "host-ended";
}

const char *nothing_recorded_explain(char **command, int exit_code, struct error *explanation)
{
    const char *culprit = NULL;
    while (strcmp(path_file_name(*command), "env") == 0) {
        char **inner = replay_env(command, &culprit);
        if (!inner || inner == command)
            break;
        command = inner;
    }
    const char *program = *command;
    enum program_kind kind = is_wrapper(program) ? PROGRAM_SCRIPT : classify(program);
    const char *veto = launch_variables_find_veto();

    if (kind == PROGRAM_NATIVE_AOT) {
        error_set(explanation,
                  NOTHING "'%s' is a Native AOT program, which has no JIT.\n"
                          "To see what the JIT would do, publish it with -p:PublishAot=false.",
                  program);
        return "native-aot";
    }
    if (kind == PROGRAM_FOREIGN) {
        error_set(explanation, NOTHING "'%s' cannot load the agent.\n" FOREIGN_REMEDY, program);
        return "foreign-architecture";
    }
    // A native program may have started a .NET one, so the variables are checked before the program
    // is blamed for not being .NET.
    if (veto)
        return explain_veto(veto, explanation);
    if (culprit) {
        error_set(explanation,
                  NOTHING "'env' with '%s' changed the variables that load the agent.\n"
                          "Put 'env' and its settings before 'jitledger run'.",
                  culprit);
        return "variables-changed";
    }
    if (kind == PROGRAM_DOTNET_HOST)
        return explain_host(program, exit_code, explanation);
    if (kind != PROGRAM_NATIVE)
        return explain_wrapper(program, explanation);
    error_set(explanation,
              NOTHING "'%s' is not a .NET program, and started none that loaded the agent.\n"
                      "Name the .NET program itself, as in 'jitledger run -- dotnet App.dll'.",
              program);
    return "not-dotnet";
}

const char *nothing_recorded_explain_start(const char *program, int cause,
                                           struct error *explanation)
{
    char path[PATH_MAX];
    bool located = program_file_locate(program, path);
    bool here = !located && !strchr(program, '/') && access(program, F_OK) == 0;
    enum program_kind kind = program_file_describe(located ? path : program).kind;
    const char *name = "cannot-start";
    const char *remedy = "Check that it is a program, and that you may execute it.";
    if (kind == PROGRAM_ASSEMBLY) {
        remedy = "It is an assembly or a Windows program. Put 'dotnet' before an assembly's name.";
    } else if (cause == ENOENT && located && program_file_describe(path).needs_musl) {
        name = "musl";
        remedy = "It is built for musl (Alpine), which this system lacks. Install musl, or publish "
                 "it for glibc.";
    } else if (kind == PROGRAM_FOREIGN && located) {
        name = "foreign-architecture";
        remedy = FOREIGN_REMEDY;
    } else if (cause == ENOENT && located) {
        remedy = "The file exists, but its interpreter does not. In a script check the #! line, "
                 "and that it does not end in CRLF.";
    } else if (cause == ENOENT && here) {
        remedy = "It is in this folder, which is not on PATH: put ./ before its name.";
    } else if (cause == ENOENT) {
        remedy = "Check its spelling and PATH, or give its full path.";
    }
    error_set(explanation, "cannot run '%s': %s.\n%s", program,
              cause == ENOENT && !located ? "command not found" : strerror(cause), remedy);
    return name;
}
