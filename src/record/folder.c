#include "record/folder.h"

#include "base/reader.h"
#include "os/files.h"
#include "record/layout.h"
#include "record/records.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LONGEST_NAME = 48,
    LABEL_BYTES = 64 // the header, a record's frame and three numbers fit
};

// Returns the text after the digits, or NULL.
static const char *parse_number(const char *text, uint64_t *number)
{
    const char *digit = text;
    for (*number = 0; *digit >= '0' && *digit <= '9'; digit++)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, *digit - '0', number))
            return NULL;
    return digit == text ? NULL : digit;
}

bool folder_parse_process_name(const char *name, uint64_t *pid, uint64_t *started_unix_ns)
{
    const char *rest = parse_number(name, pid);
    rest = rest && *rest == '-' ? parse_number(rest + 1, started_unix_ns) : NULL;
    return rest && !*rest;
}

bool folder_parse_segment_name(const char *name, uint64_t *number)
{
    char proper[LONGEST_NAME];
    if (!parse_number(name, number))
        return false;
    (void)snprintf(proper, sizeof proper, SEGMENT_FILE_FORMAT, (unsigned long long)*number);
    return strcmp(name, proper) == 0;
}

static int ascending(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

int folder_list_segments(const char *folder, uint64_t after, struct buffer *numbers)
{
    buffer_clear(numbers);
    DIR *directory = opendir(folder);
    if (!directory)
        return errno;
    uint64_t number = 0;
    for (const struct dirent *entry = NULL; (entry = readdir(directory));)
        if (folder_parse_segment_name(entry->d_name, &number) && number > after)
            buffer_append_u64(numbers, number);
    (void)closedir(directory);
    if (numbers->size)
        qsort(numbers->data, numbers->size / sizeof number, sizeof number, ascending);
    return numbers->failed ? ENOMEM : 0;
}

int folder_open_file(const char *folder, const char *name)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s/%s", folder, name);
    struct stat status;
    int file = -1;
    if (file_describe_at(AT_FDCWD, buffer_text(&path), 0, &status)) {
        errno = EINVAL;
        if (S_ISREG(status.st_mode))
            file = open(buffer_text(&path), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    }
    int cause = path.failed ? ENOMEM : errno;
    buffer_free(&path);
    errno = cause;
    return file;
}

int folder_open_segment(const char *folder, uint64_t number)
{
    char name[LONGEST_NAME];
    (void)snprintf(name, sizeof name, SEGMENT_FILE_FORMAT, (unsigned long long)number);
    return folder_open_file(folder, name);
}

bool folder_measure_segment(const char *folder, uint64_t number, uint64_t *size)
{
    int file = folder_open_segment(folder, number);
    if (file < 0)
        return false;
    struct stat status;
    bool is_measured = file_describe(file, &status);
    *size = is_measured ? (uint64_t)status.st_size : 0;
    (void)close(file);
    return is_measured;
}

bool folder_peek_label(int segment, struct segment_label *label)
{
    uint8_t bytes[LABEL_BYTES];
    ssize_t size = TEMP_FAILURE_RETRY(pread(segment, bytes, sizeof bytes, 0));
    struct reader reader = reader_of((struct span){bytes, size > 0 ? (size_t)size : 0});
    reader_seek(&reader, SEGMENT_HEADER_SIZE);
    uint8_t marker = reader_u8(&reader);
    if (marker != RECORD_MARKER || reader_u8(&reader) != RECORD_PROCESS)
        return false;
    (void)reader_varint(&reader); // the record's length
    label->number = reader_varint(&reader);
    label->process.pid = reader_varint(&reader);
    label->process.started_unix_ns = reader_varint(&reader);
    return !reader.failed;
}
