// The records about garbage collections and the memory of the process.
// Include "record/records.h", which has the conventions for all records.
#pragma once

#include "base/codec.h"

struct record_collection {
    uint64_t time_ns;    // of its start
    uint64_t generation; // the oldest collected: 0, 1 or 2
    uint64_t induced;    // 1 if the program or the agent asked for it
    uint64_t pause_ns;   // how long it stopped the program, if the agent forced it; otherwise 0
};

static inline void record_collection_fields(struct codec *c, struct record_collection *r)
{
    codec_number(c, &r->time_ns);
    codec_choice(c, &r->generation, 3);
    codec_number(c, &r->induced);
    codec_number(c, &r->pause_ns);
}

// A full collection has ended. A collection that began before the finalizers of the previous one
// had run does not count, neither here nor in any epoch. Something that was made at epoch E has now
// been through `epoch` - E collections.
struct record_collected {
    uint64_t time_ns;
    uint64_t epoch;        // full collections so far
    uint64_t is_finalized; // 1 in a second record for that epoch, once its finalizers have run
};

static inline void record_collected_fields(struct codec *c, struct record_collected *r)
{
    codec_number(c, &r->time_ns);
    codec_number(c, &r->epoch);
    codec_number(c, &r->is_finalized);
}

struct record_memory {
    uint64_t time_ns;
    uint64_t resident_bytes;
};

static inline void record_memory_fields(struct codec *c, struct record_memory *r)
{
    codec_number(c, &r->time_ns);
    codec_number(c, &r->resident_bytes);
}
