// A .nettrace file. Whatever is imported from it must open as a recording.
#include "base/files.h"
#include "import/import.h"
#include "os/atomic_file.h"
#include "record/recording.h"
#include "support/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void write_and_open(struct import *import)
{
    char folder[PATH_MAX];
    const char *parent = getenv("TMPDIR");
    (void)snprintf(folder, sizeof folder, "%s/import-XXXXXX", parent ? parent : "/tmp");
    REQUIRE(mkdtemp(folder));
    struct error error;
    struct recording recording;
    REQUIRE(import_write(import, folder, &error));
    REQUIRE(recording_open(&recording, folder, &error) && recording.process_count == 1);
    folder_remove(recording.processes[0].folder);
    recording_close(&recording);
    folder_remove(folder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct import import = {.name = "input", .descriptor = memfd_create("input", 0)};
    REQUIRE(descriptor_write_whole(import.descriptor, (struct span){data, size}) == 0);
    struct error error;
    if (import_open(&import, &error))
        write_and_open(&import);
    import_close(&import);
    (void)close(import.descriptor);
    return 0;
}
