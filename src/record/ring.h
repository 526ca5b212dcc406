// The ring holds a process's records until they are in its segments. It lies in shared memory, so
// that a reader can still get them when the process has been killed. docs/format.md has the layout.
//
// It has two halves. The program's threads fill one while the agent's writer empties the other.
// What a half holds is a batch: encoded records, among them every definition and body that they
// refer to. The other records are events, and are numbered from 0 across all batches.
//
// The agent stores into the header and never reads its own position back, so nothing that another
// process does to a ring can mislead it. Every store that publishes bytes has release order.
#pragma once

#include "record/folder.h"
#include "record/records.h"

#include <limits.h>
#include <stdatomic.h>

#define RING_MAGIC "JITRING1"

enum {
    RING_HEADER_BYTES = 64 * 1024, // a whole number of pages, of any size
    RING_HALF_BYTES = 24 * 1024 * 1024,
    // The odd size tells a ring from other programs' shared memory.
    RING_BYTES = RING_HEADER_BYTES + 2 * RING_HALF_BYTES + 0x4A4C
};

#define RING_DEFINITIONS                                                                 \
    (RECORDS_OF(RECORD_IMAGE) | RECORDS_OF(RECORD_FUNCTION) | RECORDS_OF(RECORD_STACK) | \
     RECORDS_OF(RECORD_BODY))
// The first batch opens with a process record. The other types never pass through a ring.
#define RING_EVENTS                                                                     \
    (~(RING_DEFINITIONS | RECORDS_OF(RECORD_PROCESS) | RECORDS_OF(RECORD_CHECKPOINT) |  \
       RECORDS_OF(RECORD_LOSS) | RECORDS_OF(RECORD_LINE) | RECORDS_OF(RECORD_PROJECT) | \
       RECORDS_OF(RECORD_GAP) | RECORDS_OF(RECORD_DROPPED) | RECORDS_OF(RECORD_WALK) |  \
       RECORDS_OF(RECORD_HOLDER)))

// How far the writer has come. Whatever follows that place in the segments is the next events.
struct ring_progress {
    uint64_t events;  // written, or counted as lost
    uint64_t segment; // 0 before the first
    uint64_t segment_size;
    uint64_t lost_compilations, lost_other_records, error; // in failed writes
};

struct ring_half {
    _Atomic uint64_t first_event;
    _Atomic uint64_t size;
};

struct ring_header {
    char magic[sizeof RING_MAGIC - 1];
    struct process_id process;
    // Of the file that names the ring, which tells the process's folder from a copy. 0 if unknown.
    _Atomic uint64_t file_device, file_inode;
    _Atomic uint64_t events_added, events_taken;
    struct ring_half halves[2];
    // Records that never got into the ring, and the latest errno for that.
    _Atomic uint64_t dropped_compilations, dropped_other_records, drop_error;
    // The writer fills one and then points to it, so that a kill leaves no mixture of two.
    _Atomic uint64_t current_progress;
    struct ring_progress progress[2];
    char recording[PATH_MAX];
};

struct ring {
    struct ring_header *header;
    uint8_t *halves[2];
    size_t half_bytes;
    int id; // of its shared memory, or -1 if it is private and dies with the process
};

// The contents of RING_FILE.
struct ring_name {
    int64_t id;
    struct process_id process;
};

// Where the system gives no shared memory, the ring is private. False if there is no memory at all.
bool ring_create(struct ring *ring, const char *recording, struct process_id process);
// Maps another process's ring, for reading only. The shared memory must have the size of a ring.
bool ring_open(struct ring *ring, int id);
void ring_close(struct ring *ring);
// The ring goes when its last user closes it or ends.
void ring_remove(const struct ring *ring);

// One thread at a time may call this.
void ring_publish_progress(const struct ring *ring, const struct ring_progress *progress);
// Gives back the memory that a large batch took in this half.
void ring_shrink_half(const struct ring *ring, size_t half, size_t used_bytes);
