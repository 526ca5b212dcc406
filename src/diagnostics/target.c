#include "diagnostics/target.h"

#include "base/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum {
    // The names that an executable exports lie this near to its start.
    EXPORTS_BYTES = 128 * 1024
};

// The length of the name without ".dll" or ".exe", or 0 if it has neither.
static size_t assembly_name_length(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && (strcasecmp(dot, ".dll") == 0 || strcasecmp(dot, ".exe") == 0)
               ? (size_t)(dot - name)
               : 0;
}

static void choose_name(struct target *target)
{
    const char *word = buffer_next_text(&target->command, NULL);
    const char *program = word ? path_file_name(word) : "";
    (void)snprintf(target->name, sizeof target->name, "%s", program);
    if (strcmp(program, "dotnet") != 0)
        return;
    while ((word = buffer_next_text(&target->command, word))) {
        const char *name = path_file_name(word);
        size_t length = assembly_name_length(name);
        if (length) {
            (void)snprintf(target->name, sizeof target->name, "%.*s", (int)length, name);
            return;
        }
    }
}

// A single-file app exports DotNetRuntimeInfo. A Native AOT program may export that too, and is
// told apart by the second name.
static bool executable_holds_runtime(const struct target *target)
{
    static const char runtime[] = "\0DotNetRuntimeInfo", native_aot[] = "DotNetRuntimeDebugHeader";
    int file = process_open_executable(target->process);
    if (file < 0)
        return false;
    char *bytes = malloc(EXPORTS_BYTES);
    ssize_t size = bytes ? read(file, bytes, EXPORTS_BYTES) : -1;
    bool holds = size > 0 && memmem(bytes, (size_t)size, runtime, sizeof runtime) &&
                 !memmem(bytes, (size_t)size, native_aot, sizeof native_aot);
    free(bytes);
    (void)close(file);
    return holds;
}

static void look_inside(struct target *target, bool has_threads)
{
    process_read_command(target->process, &target->command);
    choose_name(target);
    target->root = process_open_root(target->process);
    if (target->root < 0) {
        // If the process belongs to another user, only the names of its threads show that it has a
        // runtime.
        target->is_dotnet = has_threads && process_has_thread(target->process, ".NET ");
        return;
    }
    process_read_environment(target->process, &target->environment);
    process_list_libraries(target->process, &target->libraries);
    target->has_agent = target_library(target, "libjitledger-agent") != NULL;
    target->is_dotnet = target_library(target, "libcoreclr.so") != NULL;
    target->has_runtime_inside =
        !target->is_dotnet && has_threads && executable_holds_runtime(target);
    target->is_dotnet |= target->has_runtime_inside;
}

static bool examine(struct target *target, const struct process_identity *identity,
                    struct error *error)
{
    if (identity->leader != target->pid)
        return error_set(error, "%d is a thread of process %d.\nName the process: %d.", target->pid,
                         identity->leader, identity->leader);
    target->uid = identity->uid;
    target->gid = identity->gid;
    target->parent = identity->parent;
    target->inner_pid = identity->inner_pid ? identity->inner_pid : target->pid;
    look_inside(target, identity->threads > 1);
    return !(target->groups.failed || target->libraries.failed || target->environment.failed) ||
           error_out_of_memory(error);
}

bool target_open(struct target *target, pid_t pid, struct error *error)
{
    *target = (struct target){.pid = pid, .process = -1, .root = -1};
    target->process = process_open(pid);
    int cause = errno;
    if (target->process < 0 && cause == ENOENT)
        return error_set(error,
                         "there is no process %d.\n'jitledger ps' lists the .NET processes. For "
                         "one in a container, use the pid that it has where jitledger runs.",
                         pid);
    if (target->process < 0)
        return error_set(error,
                         "cannot open %s: %s.\nRun jitledger as that process's user, or as root.",
                         process_folder_path(pid).text, strerror(cause));
    struct process_identity identity;
    target->state = process_read_state(target->process, &target->start_ticks);
    if (target->state == PROCESS_ENDED ||
        !process_read_identity(target->process, &identity, &target->groups))
        return error_set(
            error,
            "process %d has ended.\n'jitledger ps' lists the .NET processes that are running.",
            pid);
    return examine(target, &identity, error);
}

void target_close(struct target *target)
{
    if (target->process >= 0)
        (void)close(target->process);
    if (target->root >= 0)
        (void)close(target->root);
    buffer_free(&target->environment);
    buffer_free(&target->groups);
    buffer_free(&target->command);
    buffer_free(&target->libraries);
    *target = (struct target){.process = -1, .root = -1};
}

bool target_is_alive(const struct target *target)
{
    return process_read_state(target->process, NULL) != PROCESS_ENDED;
}

const char *target_variable(const struct target *target, const char *name)
{
    size_t length = strlen(name);
    for (const char *entry = NULL; (entry = buffer_next_text(&target->environment, entry));)
        if (strncmp(entry, name, length) == 0 && entry[length] == '=')
            return entry + length + 1;
    return NULL;
}

const char *target_temporary_folder(const struct target *target)
{
    const char *folder = target_variable(target, "TMPDIR");
    return folder && folder[0] == '/' ? folder : "/tmp";
}

const char *target_library(const struct target *target, const char *prefix)
{
    for (const char *path = NULL; (path = buffer_next_text(&target->libraries, path));)
        if (span_starts_with(span_of(path_file_name(path)), prefix))
            return path;
    return NULL;
}
