// Records garbage collections. Full ones are numbered by an epoch, because only what survives
// several of them can be called a leak. A dead dynamic method survives every collection until its
// finalizer has run, so full collections with no finalizers between them count as one.
//
// Any thread may call these, but only the housekeeping thread forces a collection.
#pragma once

#include "agent/core/feature.h"

#include <stdbool.h>
#include <stdint.h>

extern const struct feature collections_feature;

// Notes that every finalizer that was due has run, so that the next full collection counts.
void collections_finalized(void);
// How many of the full collections that count have started.
uint64_t collections_epoch(void);
// Whether a full collection has started and is not yet known to have ended.
bool collections_are_under_way(void);

// Notes that the program has made something whose fate a collection or a walk would tell.
void collections_note_untested(void);
// How many such things have come since the latest forced collection.
uint64_t collections_untested(void);

// Forces a full, blocking collection, and records its pause (pauses.h).
void collection_force(void);
