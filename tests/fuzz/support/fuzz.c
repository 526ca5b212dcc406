#include "support/fuzz.h"

#include "base/error.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[PATH_MAX / 2];

void fuzz_fail(const char *file, int line, const char *condition)
{
    // libFuzzer may have closed standard error, but it prints the stack of an abort.
    (void)fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

// The linker puts this in the place of error_out_of_memory. No allocation fails under libFuzzer, so
// the input has made something else fail, and the user would be told a false cause.
bool __wrap_error_out_of_memory(struct error *error);
bool __wrap_error_out_of_memory(UNUSED struct error *error)
{
    fuzz_fail(__FILE__, __LINE__, "memory is said to run out only when it does");
}

void fuzz_touch(struct span span)
{
    const volatile uint8_t *bytes = span.data;
    if (span.size)
        (void)(bytes[0] + bytes[span.size - 1]);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int kind,
                        struct FTW *place)
{
    return place->level ? remove(path) : 0;
}

void fuzz_clear_folder(void)
{
    REQUIRE(!*folder || nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0);
}

static void remove_folder(void)
{
    fuzz_clear_folder();
    (void)rmdir(folder);
}

const char *fuzz_path(const char *format, ...)
{
    static char paths[8][PATH_MAX];
    static size_t count;
    if (!*folder) {
        const char *parent = getenv("TMPDIR");
        (void)snprintf(folder, sizeof folder, "%s/fuzz-XXXXXX", parent ? parent : "/tmp");
        REQUIRE(mkdtemp(folder) && atexit(remove_folder) == 0);
    }
    char *path = paths[count++ % COUNT_OF(paths)];
    size_t length = (size_t)snprintf(path, PATH_MAX, "%s/", folder);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(path + length, PATH_MAX - length, format, arguments);
    va_end(arguments);
    return path;
}

void fuzz_write(const char *path, struct span bytes)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    REQUIRE(file >= 0);
    REQUIRE(!bytes.size || write(file, bytes.data, bytes.size) == (ssize_t)bytes.size);
    REQUIRE(close(file) == 0);
}
