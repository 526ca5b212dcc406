#include "agent/session/listener.h"

#include "agent/core/lock.h"
#include "base/files.h"
#include "control/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static pthread_mutex_t files_lock = PTHREAD_MUTEX_INITIALIZER;
static char folder[PATH_MAX];
static char socket_path[PATH_MAX + sizeof CONTROL_SOCKET_NAME];
static struct own_socket listening;
static bool is_removed;

// From the environment that the process began with, which is what the CLI can read too. getenv
// would also race with a program that sets variables. Returns an error that may pass: guessing
// then would put the socket where the CLI does not look.
static int find_temporary_folder(struct buffer *out)
{
    struct buffer variables = {0};
    int descriptor = open("/proc/self/environ", O_RDONLY | O_CLOEXEC);
    uint8_t chunk[4096];
    ssize_t size = -1;
    while (descriptor >= 0 && (size = read(descriptor, chunk, sizeof chunk)) > 0)
        buffer_append(&variables, chunk, (size_t)size);
    int error = size < 0 && errno != ENOENT && errno != EACCES && errno != EPERM ? errno : 0;
    if (descriptor >= 0)
        (void)close(descriptor);
    const char *text = buffer_text(&variables);
    for (size_t at = 0; !variables.failed && at < variables.size && !out->size;
         at += strlen(text + at) + 1)
        if (span_starts_with(span_of(text + at), "TMPDIR=/"))
            buffer_append_text(out, text + at + strlen("TMPDIR="));
    if (!out->size)
        buffer_append_text(out, "/tmp");
    error = variables.failed ? ENOMEM : error;
    buffer_free(&variables);
    return error;
}

static int make_folder(void)
{
    struct buffer path = {0};
    int error = find_temporary_folder(&path);
    buffer_printf(&path, "/" CONTROL_FOLDER_PREFIX "%d-XXXXXX", (int)getpid());
    if (!error)
        error = path.failed ? ENOMEM : path.size >= sizeof folder ? ENAMETOOLONG : 0;
    if (!error) {
        (void)snprintf(folder, sizeof folder, "%s", buffer_text(&path));
        error = mkdtemp(folder) ? 0 : errno;
    }
    if (error)
        folder[0] = '\0';
    (void)snprintf(socket_path, sizeof socket_path, "%s/" CONTROL_SOCKET_NAME, folder);
    buffer_free(&path);
    return error;
}

// Through the folder's descriptor if the path is too long for a socket's address.
static int bind_in_folder(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int directory = -1;
    if (strlen(socket_path) < sizeof address.sun_path) {
        memcpy(address.sun_path, socket_path, strlen(socket_path));
    } else {
        directory = open(folder, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        (void)snprintf(address.sun_path, sizeof address.sun_path,
                       "/proc/self/fd/%d/" CONTROL_SOCKET_NAME, directory);
    }
    bool is_open =
        own_socket_adopt(&listening,
                         socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) &&
        bind(listening.descriptor, (const struct sockaddr *)&address, sizeof address) == 0 &&
        listen(listening.descriptor, CONTROL_MAX_CLIENTS) == 0;
    int error = is_open ? 0 : errno;
    if (directory >= 0)
        (void)close(directory);
    return error;
}

static void remove_files(void)
{
    if (!folder[0])
        return;
    (void)unlink(socket_path);
    (void)rmdir(folder);
}

int listener_ensure(void)
{
    int error = 0;
    lock(&files_lock);
    if (!is_removed && (!own_socket_is_intact(&listening) || access(socket_path, F_OK) != 0)) {
        own_socket_close(&listening);
        remove_files();
        error = make_folder();
        error = error ? error : bind_in_folder();
    }
    if (error) {
        own_socket_close(&listening);
        remove_files();
    }
    unlock(&files_lock);
    return error;
}

int listener_descriptor(void)
{
    return listening.inode ? listening.descriptor : -1;
}

const char *listener_folder(void)
{
    return folder;
}

bool listener_accept(struct own_socket *client, bool *is_trusted)
{
    if (!own_socket_is_intact(&listening)) {
        (void)listener_ensure();
        return false;
    }
    if (!own_socket_adopt(client,
                          accept4(listening.descriptor, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)))
        return false;
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    *is_trusted = getsockopt(client->descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
                  (peer.uid == 0 || peer.uid == geteuid());
    return true;
}

void listener_close(void)
{
    lock(&files_lock);
    own_socket_close(&listening);
    remove_files();
    unlock(&files_lock);
}

void listener_remove(void)
{
    lock(&files_lock);
    is_removed = true;
    remove_files();
    unlock(&files_lock);
}
