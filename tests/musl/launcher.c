// The `dotnet` command for the musl runtime, since no NuGet pack has one. Like the real one, it
// hands its arguments to the hostfxr library, and tells it where the installation is.
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

int hostfxr_main_startupinfo(int argc, char **argv, const char *host, const char *root,
                             const char *app);

int main(int argc, char **argv)
{
    static char host[PATH_MAX], copy[PATH_MAX], app[PATH_MAX + sizeof ".dll"];
    if (!realpath("/proc/self/exe", host)) {
        perror("/proc/self/exe");
        return 1;
    }
    (void)snprintf(copy, sizeof copy, "%s", host);
    (void)snprintf(app, sizeof app, "%s.dll", host);
    return hostfxr_main_startupinfo(argc, argv, host, dirname(copy), app);
}
