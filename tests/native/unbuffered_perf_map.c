// Preloaded into a runtime whose perf map is a test's oracle. .NET 11 writes that file through a
// buffer, so its end is missing while the process runs, and after a kill. This flushes each line.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
FILE *fopen64(const char *path, const char *mode)
{
    FILE *(*real)(const char *, const char *) = NULL;
    void *symbol = dlsym(RTLD_NEXT, "fopen64");
    memcpy((void *)&real, (const void *)&symbol, sizeof symbol);
    FILE *file = real(path, mode);
    if (file && *mode != 'r' && strstr(path, "/perf-"))
        (void)setvbuf(file, NULL, _IOLBF, 0);
    return file;
}
