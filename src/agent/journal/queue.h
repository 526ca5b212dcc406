// The queue carries encoded records from the threads that make them to the writer, through the ring
// (record/ring.h). Whoever adds a record only copies it, and never waits for the writer.
//
// Any thread may add and wait. One thread at a time opens and closes, and only the writer takes.
#pragma once

#include "agent/journal/definition.h"
#include "record/ring.h"

// What one half of the ring holds. It is the writer's from queue_take until queue_finish.
struct batch {
    size_t half;
    struct span records;
    struct definition *definitions; // each is retained, and linked by next_queued[half]
    uint64_t events, compilations;  // of the latter, only those that count when they are lost
    bool ends_recording;            // any later batch comes from a process that is exiting
    bool is_last;
};

// A record and its body, encoded before the queue's lock is taken.
struct queue_entry {
    const struct record *record; // NULL to add only the definitions
    const struct journal_needs *needs;
    struct span encoded;
    struct span encoded_body;
};

// The ring must stay open until the last batch is finished.
void queue_open(const struct ring *ring);
// Makes the present batch the last. Whatever comes later is dropped.
void queue_close(void);
// The present batch ends the recording, but more may follow.
void queue_end_recording(void);

// Whether the batch has the body that the record refers to, if any. It may no longer, on return.
bool queue_has_body(const struct record *record);
// Counts the record as dropped if the ring is full. False if it must come again, with its body.
bool queue_add(const struct queue_entry *entry);
void queue_count_drop(bool is_compilation, int error);
// Waits until the writer has finished with all that was added so far, or until the deadline on the
// monotonic clock.
void queue_wait(uint64_t deadline_ns);

// Waits for a batch. Batches come 10 ms apart, unless one is large or somebody waits for it.
struct batch queue_take(void);
void queue_finish(const struct batch *batch);

// An unfinished compilation is replaced by a later record, so to lose it is to lose no compilation.
static inline bool counts_as_compilation(const struct record *record)
{
    return record->type == RECORD_COMPILATION && record->compilation.status != STATUS_UNFINISHED;
}
