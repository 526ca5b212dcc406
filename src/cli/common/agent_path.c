#include "cli/common/agent_path.h"

#include "base/span.h"
#include "control/launch.h"
#include "os/own_executable.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const places[] = {".", "../lib/jitledger"};

// Returns the folder of our executable, or NULL with errno set.
static const char *find_home(char storage[PATH_MAX])
{
    return own_executable_path(storage) ? dirname(storage) : NULL;
}

static bool find_from(const char *home, const char *name, char path[PATH_MAX])
{
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char candidate[2 * PATH_MAX];
        (void)snprintf(candidate, sizeof candidate, "%s/%s/%s", home, places[i], name);
        if (realpath(candidate, path))
            return true;
    }
    return false;
}

bool agent_path_find(char path[PATH_MAX], struct error *error)
{
    char storage[PATH_MAX];
    const char *home = find_home(storage);
    if (!home)
        return error_set(error,
                         "cannot find the agent, because " OWN_EXECUTABLE_SOURCE
                         " is unreadable: %s.\n"
                         "Check that " PROCESS_FILE_SYSTEM " is mounted.",
                         strerror(errno));
    if (!find_from(home, AGENT_FILE, path))
        return error_set(error,
                         "the agent " AGENT_FILE " is neither in '%s' nor in '%s/%s'.\n"
                         "Copy it there along with jitledger, or install both with 'make install'.",
                         home, home, places[1]);
    return access(path, R_OK) == 0 ||
           error_set(error, "cannot read the agent '%s': %s.\nMake it readable for this user.",
                     path, strerror(errno));
}

bool agent_path_find_beside(const char *name, char path[PATH_MAX])
{
    char storage[PATH_MAX];
    const char *home = find_home(storage);
    return home && find_from(home, name, path);
}
