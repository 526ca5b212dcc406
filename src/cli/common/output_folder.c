#include "cli/common/output_folder.h"

#include "base/span.h"
#include "record/layout.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_RUNS_IN_ONE_SECOND = 10000,
    MARKER_PATH_SIZE = PATH_MAX + sizeof RECORDING_MARKER_FILE
};

struct contents {
    bool marker;
    bool others;
};

static const char marker_text[] =
    "This folder is a jitledger recording. Read it with: jitledger report FOLDER\n";

static void marker_path(const struct output_folder *folder, char path[MARKER_PATH_SIZE])
{
    (void)snprintf(path, MARKER_PATH_SIZE, "%s/" RECORDING_MARKER_FILE, folder->path);
}

static bool fail_unusable(const struct output_folder *folder, int cause, struct error *error)
{
    const char *remedy = "Name a folder that you can write to, with -o DIR.";
    if (cause == ENOTDIR)
        remedy = "A file is in the way, and a recording is a folder. Name another with -o DIR.";
    else if (cause == ENOSPC || cause == EDQUOT)
        remedy = "Make room, or name a folder on another disk with -o DIR.";
    return error_set(error, "cannot record into '%s': %s.\n%s", folder->name, strerror(cause),
                     remedy);
}

static bool fail_taken(const struct output_folder *folder, struct error *error)
{
    return error_set(error,
                     "'%s' already holds a recording, which is never overwritten.\n"
                     "Name another folder with -o, or delete that one.",
                     folder->name);
}

// Every function in this file that returns an int returns 0 or an errno.
static int make_prefix(struct output_folder *folder, size_t length, mode_t mode)
{
    char after = folder->name[length];
    folder->name[length] = '\0';
    int cause = mkdir(folder->name, mode) == 0 ? 0 : errno;
    folder->name[length] = after;
    folder->made_up_to[length] = cause == 0;
    return cause;
}

static int make_named(struct output_folder *folder, const char *name)
{
    size_t length = (size_t)snprintf(folder->name, sizeof folder->name, "%s", name);
    if (length >= sizeof folder->name)
        return ENAMETOOLONG;
    while (length > 1 && folder->name[length - 1] == '/')
        folder->name[--length] = '\0';
    for (size_t end = 1; end <= length; end++) {
        if (end < length && folder->name[end] != '/')
            continue;
        int cause = make_prefix(folder, end, end == length ? 0700 : 0777);
        if (cause && cause != EEXIST)
            return cause;
    }
    return 0;
}

static int make_named_by_time(struct output_folder *folder)
{
    time_t now = time(NULL);
    struct tm local = {0};
    (void)localtime_r(&now, &local);
    size_t stem = strftime(folder->name, sizeof folder->name, "jitledger-%Y%m%d-%H%M%S", &local);
    int cause = make_prefix(folder, stem, 0700);
    for (int suffix = 2; cause == EEXIST && suffix <= MOST_RUNS_IN_ONE_SECOND; suffix++) {
        (void)snprintf(folder->name + stem, sizeof folder->name - stem, "-%d", suffix);
        cause = make_prefix(folder, strlen(folder->name), 0700);
    }
    return cause;
}

static int list_contents(const char *path, struct contents *contents)
{
    DIR *directory = opendir(path);
    if (!directory)
        return errno;
    for (const struct dirent *entry = NULL; (entry = readdir(directory));) {
        struct span name = span_of(entry->d_name);
        if (span_is(name, RECORDING_MARKER_FILE))
            contents->marker = true;
        else if (!span_is(name, ".") && !span_is(name, "..") && !span_is(name, "lost+found"))
            contents->others = true;
    }
    (void)closedir(directory);
    return 0;
}

// O_EXCL decides between two runs that found the same folder empty.
static int make_marker(struct output_folder *folder)
{
    char path[MARKER_PATH_SIZE];
    marker_path(folder, path);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return errno;
    folder->made_marker = true;
    // The text is only for people. If the disk is full, an empty marker works as well.
    (void)!write(file, marker_text, sizeof marker_text - 1);
    (void)close(file);
    return 0;
}

static bool claim(struct output_folder *folder, const char *name, enum output_folder_use use,
                  struct error *error)
{
    if (name && !*name)
        return error_set(error, "-o needs the name of a folder, and was given an empty one.");
    int cause = name ? make_named(folder, name) : make_named_by_time(folder);
    if (!cause && !realpath(folder->name, folder->path))
        cause = errno;
    struct contents contents = {0};
    if (!cause)
        cause = list_contents(folder->path, &contents);
    if (cause)
        return fail_unusable(folder, cause, error);
    if (contents.others && !contents.marker)
        return error_set(error,
                         "'%s' is not empty, and what it holds is not a recording.\n"
                         "Name a new or empty folder with -o.",
                         folder->name);
    cause = contents.marker ? EEXIST : make_marker(folder);
    if (cause == EEXIST)
        return use == OUTPUT_FOLDER_SHARED || fail_taken(folder, error);
    return !cause || fail_unusable(folder, cause, error);
}

static void remove_made_folders(struct output_folder *folder)
{
    for (size_t length = strlen(folder->name); length > 0; length--) {
        if (!folder->made_up_to[length])
            continue;
        char after = folder->name[length];
        folder->name[length] = '\0';
        (void)rmdir(folder->name);
        folder->name[length] = after;
    }
}

bool output_folder_claim(struct output_folder *folder, const char *name, enum output_folder_use use,
                         struct error *error)
{
    *folder = (struct output_folder){0};
    if (claim(folder, name, use, error))
        return true;
    remove_made_folders(folder);
    return false;
}

bool output_folder_was_deleted(const struct output_folder *folder)
{
    char path[MARKER_PATH_SIZE];
    marker_path(folder, path);
    return access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

bool output_folder_discard(struct output_folder *folder)
{
    char path[MARKER_PATH_SIZE];
    marker_path(folder, path);
    struct contents contents = {0};
    if (!folder->made_marker || list_contents(folder->path, &contents) != 0 || contents.others ||
        unlink(path) != 0)
        return false;
    remove_made_folders(folder);
    return true;
}
