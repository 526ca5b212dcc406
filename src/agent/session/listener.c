#include "agent/session/listener.h"

#include "agent/core/lock.h"
#include "control/messages.h"
#include "os/own_process.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t files_lock = PTHREAD_MUTEX_INITIALIZER;
static char folder[PATH_MAX];
static char socket_path[PATH_MAX + sizeof CONTROL_SOCKET_NAME];
static struct own_socket listening;
static bool is_removed;

static int make_folder(void)
{
    struct buffer path = {0};
    // After a failure, a guess could put the socket where the CLI does not look for it.
    int error = own_temporary_folder(&path);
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
        error =
            error ? error
                  : own_socket_listen(&listening, folder, CONTROL_SOCKET_NAME, CONTROL_MAX_CLIENTS);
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
    if (!own_socket_accept(&listening, client))
        return false;
    uid_t user = 0;
    *is_trusted = own_socket_peer_user(client, &user) && (user == 0 || user == geteuid());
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
