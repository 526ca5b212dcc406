#include "diagnostics/target.h"

#include "diagnostics/proc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum {
    STAT_FIELDS_FROM_STATE_TO_START = 19,
    // The names that an executable exports lie this near to its start.
    EXPORTS_BYTES = 128 * 1024
};

// False if the process has ended, even if nobody has waited for it yet.
static bool read_state(int process, char *state, uint64_t *start_ticks)
{
    struct buffer stat = {0};
    // The name before it may hold anything.
    const char *field = proc_read(process, "stat", &stat) ? strrchr(buffer_text(&stat), ')') : NULL;
    *state = 'X';
    if (field && field[1])
        *state = field[2];
    for (int i = 0; field && i <= STAT_FIELDS_FROM_STATE_TO_START; i++)
        field = strchr(field + 1, ' ');
    if (field)
        (void)proc_take_number(&field, start_ticks);
    buffer_free(&stat);
    return *state != 'X' && *state != 'Z';
}

// The number at `index` on the line, or the last if there are fewer.
static uint64_t status_number(const char *status, const char *name, size_t index)
{
    const char *field = proc_field(status, name);
    uint64_t number = 0;
    for (size_t i = 0; i <= index && proc_take_number(&field, &number);)
        i++;
    return number;
}

static void take_status(struct target *target, const char *status)
{
    target->uid = (uid_t)status_number(status, "Uid", 1);
    target->gid = (gid_t)status_number(status, "Gid", 1);
    target->parent = (pid_t)status_number(status, "PPid", 0);
    pid_t inner_pid = (pid_t)status_number(status, "NSpid", SIZE_MAX);
    target->inner_pid = inner_pid ? inner_pid : target->pid;
    const char *groups = proc_field(status, "Groups");
    for (uint64_t group = 0; proc_take_number(&groups, &group);)
        buffer_append(&target->groups, &(gid_t){(gid_t)group}, sizeof(gid_t));
}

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
    const char *word = proc_next_text(&target->command, NULL);
    const char *program = word ? path_file_name(word) : "";
    (void)snprintf(target->name, sizeof target->name, "%s", program);
    if (strcmp(program, "dotnet") != 0)
        return;
    while ((word = proc_next_text(&target->command, word))) {
        const char *name = path_file_name(word);
        size_t length = assembly_name_length(name);
        if (length) {
            (void)snprintf(target->name, sizeof target->name, "%.*s", (int)length, name);
            return;
        }
    }
}

static void read_libraries(struct target *target)
{
    FILE *maps = proc_open(target->process, "maps");
    if (!maps)
        return;
    char *line = NULL;
    size_t capacity = 0, last = 0;
    struct buffer *paths = &target->libraries;
    while (getline(&line, &capacity, maps) > 0 && !paths->failed) {
        const char *rights = strchr(line, ' ');
        char *path = strchr(line, '/');
        if (!rights || !path || strlen(rights) < 4 || rights[3] != 'x')
            continue;
        path[strcspn(path, "\n")] = '\0';
        if (paths->size && strcmp((const char *)paths->data + last, path) == 0)
            continue;
        last = paths->size;
        buffer_append(paths, path, strlen(path) + 1);
    }
    free(line);
    (void)fclose(maps);
}

// A Native AOT program may export the first of these too.
static bool executable_holds_runtime(const struct target *target)
{
    static const char runtime[] = "\0DotNetRuntimeInfo", native_aot[] = "DotNetRuntimeDebugHeader";
    int file = openat(target->process, "exe", O_RDONLY | O_CLOEXEC);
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

bool target_has_thread(const struct target *target, const char *prefix)
{
    DIR *threads = proc_list(target->process, "task");
    if (!threads)
        return false;
    struct buffer name = {0};
    bool found = false;
    for (const struct dirent *entry = NULL; !found && (entry = readdir(threads));) {
        char path[NAME_MAX + sizeof "/comm"];
        (void)snprintf(path, sizeof path, "%s/comm", entry->d_name);
        found =
            proc_read(dirfd(threads), path, &name) && span_starts_with(buffer_span(&name), prefix);
    }
    buffer_free(&name);
    (void)closedir(threads);
    return found;
}

static void look_inside(struct target *target, bool has_threads)
{
    (void)proc_read(target->process, "cmdline", &target->command);
    choose_name(target);
    target->root = openat(target->process, "root", O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (target->root < 0) {
        // The names of threads are all that shows of another user's runtime.
        target->is_dotnet = has_threads && target_has_thread(target, ".NET ");
        return;
    }
    (void)proc_read(target->process, "environ", &target->environment);
    read_libraries(target);
    target->has_agent = target_library(target, "libjitledger-agent") != NULL;
    target->is_dotnet = target_library(target, "libcoreclr.so") != NULL;
    target->has_runtime_inside =
        !target->is_dotnet && has_threads && executable_holds_runtime(target);
    target->is_dotnet |= target->has_runtime_inside;
}

static bool examine(struct target *target, const char *status, struct error *error)
{
    pid_t leader = (pid_t)status_number(status, "Tgid", 0);
    if (leader != target->pid)
        return error_set(error, "%d is a thread of process %d.\nName the process: %d.", target->pid,
                         leader, leader);
    take_status(target, status);
    look_inside(target, status_number(status, "Threads", 0) > 1);
    return !(target->groups.failed || target->libraries.failed || target->environment.failed) ||
           error_out_of_memory(error);
}

bool target_open(struct target *target, pid_t pid, struct error *error)
{
    *target = (struct target){.pid = pid, .process = -1, .root = -1};
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d", pid);
    target->process = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (target->process < 0 && errno == ENOENT)
        return error_set(error,
                         "there is no process %d.\n'jitledger ps' lists the .NET processes. For "
                         "one in a container, use the pid that it has where jitledger runs.",
                         pid);
    if (target->process < 0)
        return error_set(error,
                         "cannot open %s: %s.\nRun jitledger as that process's user, or as root.",
                         path, strerror(errno));
    struct buffer status = {0};
    bool is_open = read_state(target->process, &target->state, &target->start_ticks) &&
                           proc_read(target->process, "status", &status)
                       ? examine(target, buffer_text(&status), error)
                       : error_set(error,
                                   "process %d has ended.\n'jitledger ps' lists the .NET "
                                   "processes that are running.",
                                   pid);
    buffer_free(&status);
    return is_open;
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
    char state = 0;
    uint64_t start_ticks = 0;
    return read_state(target->process, &state, &start_ticks);
}

const char *target_variable(const struct target *target, const char *name)
{
    size_t length = strlen(name);
    for (const char *entry = NULL; (entry = proc_next_text(&target->environment, entry));)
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
    for (const char *path = NULL; (path = proc_next_text(&target->libraries, path));)
        if (span_starts_with(span_of(path_file_name(path)), prefix))
            return path;
    return NULL;
}
