// The `dotnet` command for the musl and arm64 runtimes, since no NuGet pack has one. Like the real
// one, it hands its arguments to the hostfxr library, and tells it where the installation is.
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int hostfxr_main_startupinfo(int argc, char **argv, const char *host, const char *root,
                             const char *app);

static int run_host(char **argv)
{
    int argc = 0;
    while (argv[argc])
        argc++;
    static char host[PATH_MAX], copy[PATH_MAX], app[PATH_MAX + sizeof ".dll"];
    if (!realpath("/proc/self/exe", host)) {
        perror("/proc/self/exe");
        return 1;
    }
    (void)snprintf(copy, sizeof copy, "%s", host);
    (void)snprintf(app, sizeof app, "%s.dll", host);
    return hostfxr_main_startupinfo(argc, argv, host, dirname(copy), app);
}

static void *run_and_exit(void *argv)
{
    exit(run_host(argv));
}

int main(int argc, char **argv)
{
    (void)argc;
    if (getpagesize() == 4096)
        return run_host(argv);
    // When qemu emulates larger pages, the runtime cannot find the first thread's stack.
    pthread_t thread;
    return pthread_create(&thread, NULL, run_and_exit, argv) || pthread_join(thread, NULL);
}
