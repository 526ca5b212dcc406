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

// A full collection has ended. One that began before the finalizers had run since the last does not
// count, here or in any epoch. What was made at epoch E has now been through `epoch` - E of them.
struct record_collected {
    uint64_t time_ns;
    uint64_t epoch;        // full collections so far
    uint64_t is_finalized; // a second record of that epoch: its finalizers have run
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
