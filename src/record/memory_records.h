// The records about garbage collections and the memory of the process.
// Include "record/records.h", which has the conventions for all records.
#pragma once

#include "base/clock.h"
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

// How long the finalizers of a collection are given when nothing says that they are done.
#define FINALIZERS_TAKE_NS (200 * NS_PER_MS)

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
    // Only in a process with many generated modules, and only now and then; otherwise 0.
    uint64_t mappings;
    uint64_t most_mappings; // that the system allows
    uint64_t modules;       // loaded at that time
};

static inline void record_memory_fields(struct codec *c, struct record_memory *r)
{
    codec_number(c, &r->time_ns);
    codec_number(c, &r->resident_bytes);
    codec_number(c, &r->mappings);
    codec_number(c, &r->most_mappings);
    codec_number(c, &r->modules);
}

// The finalizer thread has stood in one method since the forced collection before this one.
struct record_finalizer {
    uint64_t time_ns;
    uint64_t epoch;
    struct span method; // the finalizer
};

static inline void record_finalizer_fields(struct codec *c, struct record_finalizer *r)
{
    codec_number(c, &r->time_ns);
    codec_number(c, &r->epoch);
    codec_bytes(c, &r->method);
}

// The latest walk of the heap. This and its holders are only in a process's HEAP_FILE.
struct record_walk {
    uint64_t time_ns;
    uint64_t epoch;       // of the collection that it followed
    uint64_t previous_ns; // the time of the walk before; 0 if there was none
    uint64_t objects;
    uint64_t bytes;
};

static inline void record_walk_fields(struct codec *c, struct record_walk *r)
{
    codec_number(c, &r->time_ns);
    codec_number(c, &r->epoch);
    codec_number(c, &r->previous_ns);
    codec_number(c, &r->objects);
    codec_number(c, &r->bytes);
}

// What one path through the heap keeps alive of what one creator made.
struct record_holder {
    uint64_t creator;
    uint64_t is_of_modules;  // it counts collectible modules, and not dynamic methods
    uint64_t count;          // made during the recording
    uint64_t earlier;        // made before it, with the same shape; with no creator, any others
    uint64_t bodies;         // how many different ones those of both sorts have
    uint64_t oldest;         // the id of a compilation or a module
    uint64_t retained_bytes; // their share of what the holder keeps alive
    uint64_t whole_count;    // this and the next three are of the holder, over all creators
    uint64_t whole_new;      // those made since the walk before
    uint64_t previous_count; // at the walk before
    uint64_t is_static;      // the root is a static field, and not just the outermost object
    struct span root;
    struct span path; // texts, each with its length in front
};

static inline void record_holder_fields(struct codec *c, struct record_holder *r)
{
    codec_number(c, &r->creator);
    codec_number(c, &r->is_of_modules);
    codec_number(c, &r->count);
    codec_number(c, &r->earlier);
    codec_number(c, &r->bodies);
    codec_number(c, &r->oldest);
    codec_number(c, &r->retained_bytes);
    codec_number(c, &r->whole_count);
    codec_number(c, &r->whole_new);
    codec_number(c, &r->previous_count);
    codec_number(c, &r->is_static);
    codec_bytes(c, &r->root);
    codec_bytes(c, &r->path);
}
