// Garbage collections. Full ones are numbered, because only what survives several of them can be
// called a leak. A dead dynamic method survives any number that follow each other before its
// finalizer has run, so those count as one.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The runtime's callbacks. The program stands still during most, so none writes or waits.
void collection_started(uint64_t generation, bool induced);
void collection_finished(void);
// Finds out whether the latest full collection has really ended. Call it ten times a second.
void collections_tend(void);

// Every finalizer that was due has run.
void collections_finalized(void);
// How many of the full collections that count have started.
uint64_t collections_epoch(void);
bool collections_are_under_way(void);
void collections_reset(void);

// Forces a full, blocking collection, and records its pause (pauses.h).
void collection_force(void);
