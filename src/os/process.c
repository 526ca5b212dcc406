#include "os/process.h"

#include "base/text.h"
#include "os/files.h"
#include "os/proc_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    STAT_FIELDS_FROM_STATE_TO_START = 19
};

bool process_list_others(struct buffer *pids)
{
    DIR *listing = opendir("/proc");
    if (!listing)
        return false;
    for (const struct dirent *entry = NULL; (entry = readdir(listing));) {
        const char *rest = entry->d_name;
        uint64_t number = 0;
        if (text_take_number(&rest, &number) && !*rest && (pid_t)number != getpid())
            buffer_append(pids, &(pid_t){(pid_t)number}, sizeof(pid_t));
    }
    (void)closedir(listing);
    return true;
}

struct process_path process_folder_path(pid_t pid)
{
    struct process_path path;
    (void)snprintf(path.text, sizeof path.text, "/proc/%d", pid);
    return path;
}

int process_open(pid_t pid)
{
    return open(process_folder_path(pid).text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static enum process_state state_of_letter(char letter)
{
    switch (letter) {
    case 'T':
        return PROCESS_STOPPED;
    case 't':
        return PROCESS_TRACED;
    case 'X':
    case 'Z':
        return PROCESS_ENDED;
    default:
        return PROCESS_RUNNING;
    }
}

enum process_state process_read_state(int process, uint64_t *start_ticks)
{
    struct buffer stat = {0};
    // The state follows the process's name, which is in parentheses and may hold any character.
    const char *field = proc_read(process, "stat", &stat) ? strrchr(buffer_text(&stat), ')') : NULL;
    enum process_state state = field && field[1] ? state_of_letter(field[2]) : PROCESS_ENDED;
    for (int i = 0; field && i <= STAT_FIELDS_FROM_STATE_TO_START; i++)
        field = strchr(field + 1, ' ');
    if (field && start_ticks)
        (void)text_take_number(&field, start_ticks);
    buffer_free(&stat);
    return state;
}

// What follows "NAME:" on its line of the status file, or "".
static const char *status_field(const char *status, const char *name)
{
    char label[32];
    (void)snprintf(label, sizeof label, "\n%s:", name);
    const char *found = strstr(status, label);
    return found ? found + strlen(label) : "";
}

// The number at `index` on the line, or the last one if the line has fewer.
static uint64_t status_number(const char *status, const char *name, size_t index)
{
    const char *field = status_field(status, name);
    uint64_t number = 0;
    for (size_t i = 0; i <= index && text_take_number(&field, &number);)
        i++;
    return number;
}

bool process_read_identity(int process, struct process_identity *identity, struct buffer *groups)
{
    struct buffer file = {0};
    bool is_read = proc_read(process, "status", &file);
    const char *status = buffer_text(&file);
    *identity = (struct process_identity){
        .leader = (pid_t)status_number(status, "Tgid", 0),
        .inner_pid = (pid_t)status_number(status, "NSpid", SIZE_MAX),
        .parent = (pid_t)status_number(status, "PPid", 0),
        .uid = (uid_t)status_number(status, "Uid", 1),
        .gid = (gid_t)status_number(status, "Gid", 1),
        .threads = status_number(status, "Threads", 0),
    };
    const char *rest = status_field(status, "Groups");
    for (uint64_t group = 0; text_take_number(&rest, &group);)
        buffer_append(groups, &(gid_t){(gid_t)group}, sizeof(gid_t));
    buffer_free(&file);
    return is_read;
}

void process_read_command(int process, struct buffer *words)
{
    (void)proc_read(process, "cmdline", words);
}

void process_read_environment(int process, struct buffer *variables)
{
    (void)proc_read(process, "environ", variables);
}

// qemu only reads the code that it emulates, so it does not map that as executable.
static bool is_emulated(int process)
{
    char path[PATH_MAX] = "";
    const char *name =
        readlinkat(process, "exe", path, sizeof path - 1) > 0 ? strrchr(path, '/') : NULL;
    return name && span_starts_with(span_of(name), "/qemu-");
}

void process_list_libraries(int process, struct buffer *paths)
{
    bool may_be_data = is_emulated(process);
    FILE *maps = proc_open(process, "maps");
    if (!maps)
        return;
    char *line = NULL;
    size_t capacity = 0, last = 0;
    while (getline(&line, &capacity, maps) > 0 && !paths->failed) {
        const char *rights = strchr(line, ' ');
        char *path = strchr(line, '/');
        if (!rights || !path || strlen(rights) < 4 ||
            (rights[3] != 'x' && !(may_be_data && strstr(path, ".so"))))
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

bool process_find_mapped_file(int process, const char *name, char path[PATH_MAX])
{
    FILE *maps = proc_open(process, "maps");
    if (!maps)
        return false;
    char last_part[NAME_MAX + 2];
    (void)snprintf(last_part, sizeof last_part, "/%s", name);
    char *line = NULL;
    const char *found = NULL;
    for (size_t capacity = 0; !found && getline(&line, &capacity, maps) > 0;)
        found = strstr(line, last_part);
    if (found) {
        const char *start = strchr(line, '/');
        (void)snprintf(path, PATH_MAX, "%.*s%s", (int)(found - start), start, last_part);
    }
    free(line);
    (void)fclose(maps);
    return found != NULL;
}

bool process_read_working_folder(int process, char *path, size_t capacity)
{
    ssize_t size = readlinkat(process, "cwd", path, capacity - 1);
    path[size > 0 ? size : 0] = '\0';
    return size > 0;
}

bool process_has_thread(int process, const char *prefix)
{
    DIR *threads = proc_list(process, "task");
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

int process_open_root(int process)
{
    return openat(process, "root", O_PATH | O_DIRECTORY | O_CLOEXEC);
}

int process_open_executable(int process)
{
    return openat(process, "exe", O_RDONLY | O_CLOEXEC);
}

int process_hold_mounts(int process)
{
    return openat(process, "ns/mnt", O_RDONLY | O_CLOEXEC);
}

int process_hold_shared_memory(int process)
{
    return openat(process, "ns/ipc", O_RDONLY | O_CLOEXEC);
}

struct process_path process_executable_path(int process)
{
    struct process_path path;
    (void)snprintf(path.text, sizeof path.text, "%s/exe", descriptor_path(process).text);
    return path;
}
