// Turns the queue's batches into segments. It gives each segment its own definitions, bodies and
// checkpoint, keeps the recording under its size cap, and counts whatever cannot be written as
// lost.
//
// All of the agent's writing to the recording happens here. Once it is open, only the writer thread
// may use the struct, but for `writer.folder`, which does not change.
#pragma once

#include "agent/journal/checkpoint_state.h"
#include "agent/journal/queue.h"
#include "record/writer.h"

struct journal_settings {
    const char *directory; // the recording
    uint64_t segment_bytes;
    uint64_t max_bytes; // of the whole recording
};

enum {
    SEGMENT_RECENT_BODIES = 4096
};

struct segments {
    const struct ring *ring;
    struct writer writer;
    struct buffer recording;
    struct record_process process;
    uint64_t segment_bytes;
    uint64_t trimmed_bytes; // what the size cap leaves of the recording
    uint64_t opening_bytes; // of the open segment
    unsigned new_segments;  // since the recording was last trimmed
    struct map definitions; // of the batch, by id
    struct map bodies;      // of the batch, by hash
    // A slot holds a body's hash plus the epoch in which it was written.
    uint64_t recent_bodies[SEGMENT_RECENT_BODIES];
    struct buffer out;
    struct checkpoint_state checkpoint_state;
    struct ring_progress progress;
    struct record_loss loss; // in failed writes and in the queue
    bool loss_unwritten;
    bool loss_unsent;
};

// Touches no file yet. The spans in `process` must last until it is freed. NULL when memory runs
// out.
struct segments *segments_new(const struct journal_settings *settings,
                              const struct record_process *process, const struct ring *ring);
void segments_free(struct segments *segments);
void segments_write(struct segments *segments, const struct batch *batch);
