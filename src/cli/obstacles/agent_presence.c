#include "cli/obstacles/agent_presence.h"

#include "base/files.h"
#include "control/messages.h"
#include "os/process_descriptors.h"

static bool is_segment(const char *path, void *unused)
{
    (void)unused;
    const char *suffix = strrchr(path, '.');
    return suffix && strcmp(suffix, ".seg") == 0;
}

static bool is_control_socket(const char *path, void *unused)
{
    (void)unused;
    return strcmp(path_file_name(path), CONTROL_SOCKET_NAME) == 0;
}

// A mapped library proves little, because it also stays mapped after the agent has declined to
// load. So this looks for an open segment, and then for a control socket.
enum agent_presence obstacles_find_agent(const struct target *target)
{
    char path[SOCKET_PATH_BYTES];
    if (!target->has_agent)
        return PRESENCE_NONE;
    if (process_has_open_file(target->process, is_segment, NULL))
        return PRESENCE_RECORDING;
    return process_find_socket(target->process, is_control_socket, NULL, path) ? PRESENCE_IDLE
                                                                               : PRESENCE_NONE;
}
