// Implements runtime_read_version: takes a runtime's version from the path of its library, or else
// from the version stamp inside the file.
#include "base/text.h"
#include "diagnostics/runtime.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FRAMEWORK_FOLDER "/Microsoft.NETCore.App/"
// The file version follows this text. Its third number is the patch times 100, plus the year.
#define STAMP "@(#)Version "

enum {
    CHUNK_BYTES = 256 * 1024,
    MOST_STAMP_BYTES = 64,
    // In a single-file app the runtime comes before the assemblies, so the stamp is near the start.
    MOST_SEARCHED_BYTES = 32 * 1024 * 1024
};

static bool take_from_path(const char *path, struct runtime_facts *facts)
{
    const char *folder = strstr(path, FRAMEWORK_FOLDER);
    if (!folder)
        return false;
    folder += strlen(FRAMEWORK_FOLDER);
    facts->major = (unsigned)strtoul(folder, NULL, 10);
    (void)snprintf(facts->version, sizeof facts->version, "%.*s", (int)strcspn(folder, "/"),
                   folder);
    return facts->major != 0;
}

static bool take_from_stamp(const char *text, struct runtime_facts *facts)
{
    uint64_t parts[3];
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (!text_take_number(&text, &parts[i]) || parts[i] > UINT16_MAX || *text++ != '.')
            return false;
    facts->major = (unsigned)parts[0];
    (void)snprintf(facts->version, sizeof facts->version, "%" PRIu64 ".%" PRIu64 ".%" PRIu64,
                   parts[0], parts[1], parts[2] / 100);
    return true;
}

// The file is read and not mapped, because it is the target's, and a mapped file that shrinks
// raises SIGBUS.
static bool search_file(int file, struct runtime_facts *facts)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    char *chunk = malloc(CHUNK_BYTES + MOST_STAMP_BYTES + 1);
    bool is_found = false;
    for (off_t offset = 0; chunk && !is_found && offset < MOST_SEARCHED_BYTES;
         offset += CHUNK_BYTES) {
        ssize_t size = pread(file, chunk, CHUNK_BYTES + MOST_STAMP_BYTES, offset);
        if (size <= 0)
            break;
        chunk[size] = '\0';
        const char *stamp = memmem(chunk, (size_t)size, STAMP, strlen(STAMP));
        is_found = stamp && take_from_stamp(stamp + strlen(STAMP), facts);
    }
    free(chunk);
    return is_found;
}

bool runtime_read_version(const struct target *target, struct runtime_facts *facts)
{
    *facts = (struct runtime_facts){0};
    const char *library = target_library(target, "libcoreclr.so");
    if (library && take_from_path(library, facts))
        return true;
    int file = -1;
    if (library)
        file = target_open_path(target, library, O_RDONLY);
    else if (target->has_runtime_inside)
        file = process_open_executable(target->process);
    bool is_known = file >= 0 && search_file(file, facts);
    if (file >= 0)
        (void)close(file);
    if (!is_known)
        *facts = (struct runtime_facts){0};
    return is_known;
}
