// Writes one process's segment files. Not thread-safe.
//
// It runs inside other people's programs, so it assumes nothing stays as it was: the folder may
// be deleted, the disk may fill, and the program may close its descriptor and reuse the number.
#pragma once

#include "record/records.h"

struct writer {
    struct buffer folder;
    struct buffer status_path; // made early, since a loss may be for want of memory
    bool folder_made;
    int descriptor; // -1 between segments
    uint64_t device, inode;
    uint64_t inspected_ns;
    uint64_t segment; // the number of the newest one
    uint64_t size;    // of the open segment
};

// Touches no file yet. False when memory runs out.
bool writer_init(struct writer *writer, const char *recording, uint64_t pid,
                 uint64_t started_unix_ns);
void writer_free(struct writer *writer);

// Whether a segment is open and the descriptor still the writer's. That it still has its name and
// size is checked if `thorough`, and otherwise every few milliseconds.
bool writer_is_intact(struct writer *writer, bool thorough);

// These return 0 or an errno. After a failure the files hold only whole records.

// Starts the next segment with the file header and `opening`. On failure, the old one stays open.
int writer_start_segment(struct writer *writer, struct span opening);
// One write(). EFBIG if it would pass RLIMIT_FSIZE, which the kernel answers with a fatal signal.
int writer_append(struct writer *writer, struct span records);
int writer_store_status(struct writer *writer, const struct record_loss *loss);
// For any other file; it minds RLIMIT_FSIZE too.
int writer_write_at(int descriptor, struct span bytes, uint64_t offset);
