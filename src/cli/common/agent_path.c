#include "cli/common/agent_path.h"

#include "arch/arch.h"
#include "arch/machines.h"
#include "base/span.h"
#include "control/launch.h"
#include "os/own_executable.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const places[] = {".", "../lib/jitledger"};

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

bool agent_path_find(unsigned machine, char path[PATH_MAX], struct error *error)
{
    char storage[PATH_MAX];
    const char *home = own_executable_path(storage) ? dirname(storage) : NULL;
    if (!home)
        return error_set(error,
                         "cannot find the agent, because " OWN_EXECUTABLE_SOURCE
                         " is unreadable: %s.\n"
                         "Check that " PROCESS_FILE_SYSTEM " is mounted.",
                         strerror(errno));
    char name[NAME_MAX] = AGENT_FILE;
    if (machine != arch_machine())
        (void)snprintf(name, sizeof name, "%s/" AGENT_FILE, machine_name(machine));
    if (!find_from(home, name, path))
        return error_set(error,
                         "the agent %s is neither in '%s' nor in '%s/%s'.\n"
                         "Copy it there along with jitledger, or install both with 'make install'.",
                         name, home, home, places[1]);
    return access(path, R_OK) == 0 ||
           error_set(error, "cannot read the agent '%s': %s.\nMake it readable for this user.",
                     path, strerror(errno));
}
