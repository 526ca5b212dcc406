// Garbage collections. Full ones are numbered, because only what survives several of them can be
// called a leak.
#pragma once

#include <stdbool.h>
#include <stdint.h>

void collection_started(uint64_t generation, bool induced);
void collection_finished(void);
// How many full collections have started.
uint64_t collections_epoch(void);
void collections_reset(void);

// Forces full collections, and waits after each for the finalizers to free what it found dead.
void collections_settle(void);
