#include "record/writer.h"

#include "base/files.h"
#include "os/files.h"
#include "record/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    FOLDER_MODE = 0700,
    FILE_MODE = 0600
};

static bool owns_descriptor(const struct writer *writer, struct stat *status)
{
    return writer->descriptor >= 0 && file_describe(writer->descriptor, status) &&
           status->st_dev == writer->device && status->st_ino == writer->inode;
}

static void close_segment(struct writer *writer)
{
    struct stat status;
    if (owns_descriptor(writer, &status))
        (void)close(writer->descriptor);
    writer->descriptor = -1;
}

int writer_write_at(int descriptor, struct span bytes, uint64_t offset)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + bytes.size > limit.rlim_cur)
        return EFBIG;
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written =
            pwrite(descriptor, bytes.data + done, bytes.size - done, (off_t)(offset + done));
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            return written ? errno : EIO;
    }
    return 0;
}

static int open_file(struct buffer *path, int flags)
{
    if (path->failed) {
        errno = ENOMEM;
        return -1;
    }
    flags |= O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY;
    return file_above_standard_streams(open(buffer_text(path), flags, FILE_MODE));
}

int writer_make_folder(struct writer *writer)
{
    if (writer->folder_made)
        return 0;
    char *path = (char *)writer->folder.data;
    int made = mkdir(path, FOLDER_MODE);
    if (made != 0 && errno == ENOENT) {
        for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
            *slash = '\0';
            (void)mkdir(path, FOLDER_MODE);
            *slash = '/';
        }
        made = mkdir(path, FOLDER_MODE);
    }
    if (made != 0)
        return errno;
    writer->folder_made = true;
    (void)writer_store_status(writer, &(struct record_loss){0});
    return 0;
}

bool writer_init(struct writer *writer, const char *recording, uint64_t pid,
                 uint64_t started_unix_ns)
{
    *writer = (struct writer){.descriptor = -1};
    buffer_printf(&writer->folder, "%s/" PROCESS_FOLDER_FORMAT, recording, (unsigned long long)pid,
                  (unsigned long long)started_unix_ns);
    buffer_printf(&writer->status_path, "%s/" STATUS_FILE, buffer_text(&writer->folder));
    (void)buffer_text(&writer->status_path);
    return !writer->folder.failed && !writer->status_path.failed;
}

void writer_free(struct writer *writer)
{
    close_segment(writer);
    buffer_free(&writer->folder);
    buffer_free(&writer->status_path);
}

bool writer_is_intact(struct writer *writer)
{
    struct stat status;
    if (owns_descriptor(writer, &status) && status.st_nlink > 0 &&
        (uint64_t)status.st_size == writer->size)
        return true;
    close_segment(writer);
    return false;
}

int writer_start_segment(struct writer *writer, struct span opening)
{
    struct buffer path = {0};
    struct buffer start = {0};
    buffer_printf(&path, "%s/" SEGMENT_FILE_FORMAT, buffer_text(&writer->folder),
                  (unsigned long long)writer->segment + 1);
    buffer_append_text(&start, SEGMENT_MAGIC);
    buffer_append_u32(&start, FORMAT_VERSION);
    buffer_append_span(&start, opening);
    path.failed |= start.failed;

    int error = 0;
    struct stat status = {0};
    int descriptor = open_file(&path, O_CREAT | O_EXCL);
    // The lock tells whoever enforces the size cap that this process still runs.
    if (descriptor >= 0)
        file_lock_as_writer(descriptor);
    if (descriptor < 0 || !file_describe(descriptor, &status))
        error = errno;
    else
        error = writer_write_at(descriptor, buffer_span(&start), 0);

    if (!error) {
        close_segment(writer);
        writer->descriptor = descriptor;
        writer->device = status.st_dev;
        writer->inode = status.st_ino;
        writer->size = start.size;
        writer->segment++;
    } else if (descriptor >= 0) {
        (void)close(descriptor);
        (void)unlink(buffer_text(&path));
    }
    buffer_free(&path);
    buffer_free(&start);
    return error;
}

int writer_append(struct writer *writer, struct span records)
{
    int error = writer_write_at(writer->descriptor, records, writer->size);
    if (!error)
        writer->size += records.size;
    else if (error != EFBIG && ftruncate(writer->descriptor, (off_t)writer->size) != 0)
        close_segment(writer);
    return error;
}

int writer_store_status(struct writer *writer, const struct record_loss *loss)
{
    uint8_t contents[STATUS_FILE_SIZE] = {0};
    struct buffer encoded = buffer_in(contents, sizeof contents);
    record_encode(&(struct record){.type = RECORD_LOSS, .loss = *loss}, &encoded);
    memset(contents + encoded.size, 0, sizeof contents - encoded.size);

    int descriptor = open_file(&writer->status_path, O_CREAT);
    int error = descriptor < 0
                    ? errno
                    : writer_write_at(descriptor, (struct span){contents, sizeof contents}, 0);
    if (descriptor >= 0)
        (void)close(descriptor);
    return error;
}
