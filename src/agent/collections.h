// Garbage collections. Full ones are numbered, because only what survives several of them can be
// called a leak. A dead dynamic method survives any number that follow each other before its
// finalizer has run, so those count as one.
#pragma once

#include <stdbool.h>
#include <stdint.h>

void collection_started(uint64_t generation, bool induced);
void collection_finished(void);
// Every finalizer that was due has run.
void collections_finalized(void);
// How many of the full collections that count have started.
uint64_t collections_epoch(void);
void collections_reset(void);

// Forces full collections, and waits after each for the finalizers to free what it found dead.
void collections_settle(void);
