#include "cli/launch/agent_path.h"

#include "base/span.h"
#include "control/launch.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool agent_path_find(char path[PATH_MAX], struct error *error)
{
    static const char *const places[] = {".", "../lib/jitledger"};
    char executable[PATH_MAX];
    if (!realpath("/proc/self/exe", executable))
        return error_set(error,
                         "cannot find the agent, because /proc/self/exe is unreadable: %s.\n"
                         "Check that /proc is mounted.",
                         strerror(errno));
    const char *home = dirname(executable);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char candidate[2 * PATH_MAX];
        (void)snprintf(candidate, sizeof candidate, "%s/%s/" AGENT_FILE, home, places[i]);
        if (!realpath(candidate, path))
            continue;
        return access(path, R_OK) == 0 ||
               error_set(error, "cannot read the agent '%s': %s.\nMake it readable for this user.",
                         path, strerror(errno));
    }
    return error_set(error,
                     "the agent " AGENT_FILE " is neither in '%s' nor in '%s/%s'.\n"
                     "Copy it there along with jitledger, or install both with 'make install'.",
                     home, home, places[1]);
}
