// Writes one process's segment files. A writer owns its descriptor and copies its paths. It is not
// thread-safe.
//
// It runs inside other people's programs, so it assumes that nothing stays as it was: the folder
// may be deleted, the disk may fill, and the program may close the descriptor and reuse its number.
#pragma once

#include "record/records.h"

struct writer {
    struct buffer folder;
    struct buffer status_path; // built early, because a loss may be due to lack of memory
    bool folder_made;
    int descriptor; // -1 between segments
    uint64_t device, inode;
    uint64_t segment; // the number of the newest segment
    uint64_t size;    // of the open segment
};

// Touches no file yet. Returns false when memory runs out.
bool writer_init(struct writer *writer, const char *recording, uint64_t pid,
                 uint64_t started_unix_ns);
void writer_free(struct writer *writer);

// Whether a segment is open, its descriptor is still the writer's, and the file still has its name
// and size.
bool writer_is_intact(struct writer *writer);

// These return 0 or an errno. After a failure the files hold only whole records.

// Makes the folder, but only once. If it is gone later, whoever deleted it wanted it gone.
int writer_make_folder(struct writer *writer);
// Starts the next segment with the file header and the records in `opening`. After a failure, the
// previous segment stays open.
int writer_start_segment(struct writer *writer, struct span opening);
// Appends with one write(). Fails with EFBIG instead of going past RLIMIT_FSIZE, which the kernel
// would answer with a fatal signal.
int writer_append(struct writer *writer, struct span records);
// Overwrites the status file in place.
int writer_store_status(struct writer *writer, const struct record_loss *loss);
// Writes to any other file, with the same care for RLIMIT_FSIZE.
int writer_write_at(int descriptor, struct span bytes, uint64_t offset);
