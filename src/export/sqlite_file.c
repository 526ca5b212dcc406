#include "export/sqlite_file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

struct output_file {
    sqlite3_file base;
    struct output *output;
};

// This is static because SQLite keeps a pointer to it. It is a copy of the system's VFS, in which
// only the opening of the main database differs.
static struct {
    sqlite3_vfs vfs;
    sqlite3_vfs *system;
    struct output *output;
} file_system;

static int descriptor_of(sqlite3_file *file)
{
    return ((struct output_file *)file)->output->file.descriptor;
}

static int fail(sqlite3_file *file, int failure)
{
    ((struct output_file *)file)->output->failure = failure;
    return SQLITE_IOERR;
}

static int read_at(sqlite3_file *file, void *data, int size, sqlite3_int64 offset)
{
    ssize_t got = TEMP_FAILURE_RETRY(pread(descriptor_of(file), data, (size_t)size, offset));
    if (got < 0)
        return fail(file, errno);
    memset((char *)data + got, 0, (size_t)(size - got));
    return got == size ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int write_at(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset)
{
    int descriptor = descriptor_of(file);
    int failure = lseek(descriptor, offset, SEEK_SET) < 0
                      ? errno
                      : descriptor_write_whole(descriptor, (struct span){data, (size_t)size});
    return failure ? fail(file, failure) : SQLITE_OK;
}

static int truncate_to(sqlite3_file *file, sqlite3_int64 size)
{
    return ftruncate(descriptor_of(file), size) == 0 ? SQLITE_OK : fail(file, errno);
}

static int measure(sqlite3_file *file, sqlite3_int64 *size)
{
    struct stat status;
    if (fstat(descriptor_of(file), &status) != 0)
        return fail(file, errno);
    *size = status.st_size;
    return SQLITE_OK;
}

// The atomic file needs no locks, because nobody else can open it. It is synced and closed when it
// is published.
static int nothing(UNUSED sqlite3_file *file)
{
    return 0;
}

static int nothing_at_level(UNUSED sqlite3_file *file, UNUSED int level)
{
    return SQLITE_OK;
}

static int find_no_lock(UNUSED sqlite3_file *file, int *is_locked)
{
    *is_locked = 0;
    return SQLITE_OK;
}

static int know_no_control(UNUSED sqlite3_file *file, UNUSED int operation, UNUSED void *argument)
{
    return SQLITE_NOTFOUND;
}

static int open_file(UNUSED sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                     int *granted)
{
    static const sqlite3_io_methods methods = {
        .iVersion = 1,
        .xClose = nothing,
        .xRead = read_at,
        .xWrite = write_at,
        .xTruncate = truncate_to,
        .xSync = nothing_at_level,
        .xFileSize = measure,
        .xLock = nothing_at_level,
        .xUnlock = nothing_at_level,
        .xCheckReservedLock = find_no_lock,
        .xFileControl = know_no_control,
        .xSectorSize = nothing,
        .xDeviceCharacteristics = nothing,
    };
    if (!(flags & SQLITE_OPEN_MAIN_DB))
        return file_system.system->xOpen(file_system.system, name, file, flags, granted);
    *(struct output_file *)file = (struct output_file){{&methods}, file_system.output};
    if (granted)
        *granted = flags;
    return SQLITE_OK;
}

int sqlite_file_open(struct output *output, sqlite3 **database)
{
    *database = NULL;
    file_system.output = output;
    if (!file_system.system) {
        file_system.system = sqlite3_vfs_find(NULL);
        if (!file_system.system)
            return SQLITE_NOMEM;
        file_system.vfs = *file_system.system;
        file_system.vfs.zName = "output";
        file_system.vfs.xOpen = open_file;
    }
    int status = sqlite3_vfs_register(&file_system.vfs, 0);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    return status != SQLITE_OK ? status
                               : sqlite3_open_v2("/jitledger-output", database, flags, "output");
}
