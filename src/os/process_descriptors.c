#include "os/process_descriptors.h"

#include "base/text.h"
#include "os/files.h"
#include "os/proc_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    FIELDS_BEFORE_INODE = 6
};

bool process_has_open_file(int process, path_test *test, void *context)
{
    DIR *descriptors = proc_list(process, "fd");
    if (!descriptors)
        return false;
    bool found = false;
    for (const struct dirent *entry = NULL; !found && (entry = readdir(descriptors));) {
        char link[PATH_MAX];
        ssize_t size = readlinkat(dirfd(descriptors), entry->d_name, link, sizeof link - 1);
        link[size > 0 ? size : 0] = '\0';
        link[proc_undeleted_path(link).size] = '\0';
        found = size > 0 && test(link, context);
    }
    (void)closedir(descriptors);
    return found;
}

uint64_t process_spare_descriptors(int process)
{
    static const char label[] = "Max open files";
    struct buffer limits = {0};
    const char *line =
        proc_read(process, "limits", &limits) ? strstr(buffer_text(&limits), label) : NULL;
    const char *field = line ? line + strlen(label) : "";
    uint64_t limit = 0;
    DIR *descriptors = text_take_number(&field, &limit) ? proc_list(process, "fd") : NULL;
    buffer_free(&limits);
    if (!descriptors)
        return UINT64_MAX;
    uint64_t spare = limit;
    for (const struct dirent *entry = NULL; (entry = readdir(descriptors));) {
        const char *name = entry->d_name;
        uint64_t number = 0;
        spare -= text_take_number(&name, &number) && number < limit;
    }
    (void)closedir(descriptors);
    return spare;
}

static bool is_same_text(const char *link, void *text)
{
    return strcmp(link, text) == 0;
}

// Returns the path in a line of /proc/net/unix, or NULL if that socket has none.
static const char *parse_socket(char *line, uint64_t *inode)
{
    line[strcspn(line, "\n")] = '\0';
    const char *field = line;
    for (int i = 0; i < FIELDS_BEFORE_INODE; i++) {
        field += strcspn(field, " ");
        field += strspn(field, " ");
    }
    return text_take_number(&field, inode) && *field == ' ' ? field + 1 : NULL;
}

bool process_find_socket(int process, path_test *test, void *context, char path[SOCKET_PATH_BYTES])
{
    FILE *sockets = proc_open(process, "net/unix");
    if (!sockets)
        return false;
    char *line = NULL;
    bool found = false;
    for (size_t capacity = 0; !found && getline(&line, &capacity, sockets) > 0;) {
        uint64_t inode = 0;
        const char *bound = parse_socket(line, &inode);
        char link[48];
        (void)snprintf(link, sizeof link, "socket:[%" PRIu64 "]", inode);
        found = bound && test(bound, context) && process_has_open_file(process, is_same_text, link);
        if (found)
            (void)snprintf(path, SOCKET_PATH_BYTES, "%s", bound);
    }
    free(line);
    (void)fclose(sockets);
    return found;
}

// Returns 0 or an errno. The address is the path of the file's descriptor, so that nobody can swap
// in a link between the check and the connection.
static int connect_to_file(pid_t pid, int connection, int file)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISSOCK(status.st_mode))
        return ENOTSOCK;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s", descriptor_path(file).text);
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    if (connect(connection, (const struct sockaddr *)&address, sizeof address) != 0 ||
        getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return errno;
    return peer.pid == pid ? 0 : EADDRINUSE;
}

int process_connect(pid_t pid, int folder, const char *name)
{
    int file = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    int connection = file < 0 ? -1 : socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    int cause = connection < 0 ? errno : connect_to_file(pid, connection, file);
    if (file >= 0)
        (void)close(file);
    if (cause && connection >= 0)
        (void)close(connection);
    errno = cause;
    return cause ? -1 : connection;
}
