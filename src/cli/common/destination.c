#include "cli/common/destination.h"

#include "cli/common/command.h"
#include "record/layout.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

// This is static so that the signal handler can reach it.
static struct output output;

static void discard_and_end(int number)
{
    atomic_file_discard(&output.file);
    (void)raise(number);
}

static void discard_on(int number)
{
    struct sigaction action = {.sa_handler = discard_and_end, .sa_flags = (int)SA_RESETHAND};
    struct sigaction before;
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
        (void)sigaction(number, &action, NULL);
}

static bool is_part_of(const char *path, const char *recording)
{
    static const char *const parts[] = {
        STATUS_FILE,          RING_FILE, HEAP_FILE, CPU_FILE, SOURCES_FILE, DROPPED_FILE,
        RECORDING_MARKER_FILE};
    char file[PATH_MAX], folder[PATH_MAX];
    if (!realpath(path, file) || !realpath(recording, folder))
        return false;
    size_t length = strlen(folder);
    if (strncmp(file, folder, length) != 0 || file[length] != '/')
        return false;
    const char *name = strrchr(file, '/') + 1;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strcmp(name, parts[i]) == 0)
            return true;
    const char *extension = strrchr(name, '.');
    return extension && strcmp(extension, ".seg") == 0;
}

struct output *destination_open(const char *path, const char *recording, unsigned flags)
{
    // With this signal ignored, a write past the limit on file size fails with an error that can be
    // explained.
    (void)signal(SIGXFSZ, SIG_IGN);
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        output_open_stream(&output, STDOUT_FILENO, "standard output");
        return &output;
    }
    if (is_part_of(path, recording)) {
        (void)cli_fail("%s is part of the recording. Write to another file.", path);
        return NULL;
    }
    struct error error;
    if (!output_open(&output, path, flags, &error)) {
        (void)cli_fail("%s", error.message);
        return NULL;
    }
    discard_on(SIGINT);
    discard_on(SIGTERM);
    discard_on(SIGHUP);
    return &output;
}

bool destination_close(bool is_whole, struct error *error)
{
    if (!is_whole)
        output_discard(&output);
    if (is_whole && output_finish(&output, error))
        return true;
    (void)cli_fail("%s", error->message);
    return false;
}
