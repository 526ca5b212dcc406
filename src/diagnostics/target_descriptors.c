// What a process holds open.
#include "diagnostics/proc.h"
#include "diagnostics/target.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FIELDS_BEFORE_INODE = 6
};

bool target_has_descriptor(const struct target *target, path_test *test, void *context)
{
    DIR *descriptors = proc_list(target->process, "fd");
    if (!descriptors)
        return false;
    bool found = false;
    for (const struct dirent *entry = NULL; !found && (entry = readdir(descriptors));) {
        char link[PATH_MAX];
        ssize_t size = readlinkat(dirfd(descriptors), entry->d_name, link, sizeof link - 1);
        link[size > 0 ? size : 0] = '\0';
        found = size > 0 && test(link, context);
    }
    (void)closedir(descriptors);
    return found;
}

uint64_t target_spare_descriptors(const struct target *target)
{
    static const char label[] = "Max open files";
    struct buffer limits = {0};
    const char *line =
        proc_read(target->process, "limits", &limits) ? strstr(buffer_text(&limits), label) : NULL;
    const char *field = line ? line + strlen(label) : "";
    uint64_t limit = 0;
    DIR *descriptors = proc_take_number(&field, &limit) ? proc_list(target->process, "fd") : NULL;
    buffer_free(&limits);
    if (!descriptors)
        return UINT64_MAX;
    uint64_t spare = limit;
    for (const struct dirent *entry = NULL; (entry = readdir(descriptors));) {
        const char *name = entry->d_name;
        uint64_t number = 0;
        spare -= proc_take_number(&name, &number) && number < limit;
    }
    (void)closedir(descriptors);
    return spare;
}

static bool is_same_text(const char *link, void *text)
{
    return strcmp(link, text) == 0;
}

// For a line of /proc/net/unix. NULL if the socket has no path.
static const char *parse_socket(char *line, uint64_t *inode)
{
    line[strcspn(line, "\n")] = '\0';
    const char *field = line;
    for (int i = 0; i < FIELDS_BEFORE_INODE; i++) {
        field += strcspn(field, " ");
        field += strspn(field, " ");
    }
    return proc_take_number(&field, inode) && *field == ' ' ? field + 1 : NULL;
}

bool target_find_socket(const struct target *target, path_test *test, void *context,
                        char path[TARGET_SOCKET_PATH_BYTES])
{
    FILE *sockets = proc_open(target->process, "net/unix");
    if (!sockets)
        return false;
    char *line = NULL;
    bool found = false;
    for (size_t capacity = 0; !found && getline(&line, &capacity, sockets) > 0;) {
        uint64_t inode = 0;
        const char *bound = parse_socket(line, &inode);
        char link[48];
        (void)snprintf(link, sizeof link, "socket:[%" PRIu64 "]", inode);
        found = bound && test(bound, context) && target_has_descriptor(target, is_same_text, link);
        if (found)
            (void)snprintf(path, TARGET_SOCKET_PATH_BYTES, "%s", bound);
    }
    free(line);
    (void)fclose(sockets);
    return found;
}
