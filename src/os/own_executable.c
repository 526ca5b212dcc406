#include "os/own_executable.h"

#include <stdlib.h>

bool own_executable_path(char path[PATH_MAX])
{
    return realpath(OWN_EXECUTABLE_SOURCE, path) != NULL;
}
