// Turns the collector's events into records, and counts the full collections as the agent does.
#pragma once

#include "import/events.h"

// Zeroed memory is the state before the first collection.
struct imported_collections {
    uint64_t epoch, ended_epoch, finalizing_epoch, finalized_epoch;
    uint64_t counted_ns;     // the start of the last one that counted
    uint32_t counted_number; // the runtime's number for it
};

void imported_collections_take(struct imported_collections *state, enum event_kind kind,
                               struct span payload, uint64_t time_ns, struct buffer *out);
