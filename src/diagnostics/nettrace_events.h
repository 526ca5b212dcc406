// Reads the contents of a nettrace stream's blocks, of versions 4 to 6, and visits their events.
// nettrace.h cuts a stream into those blocks.
#pragma once

#include "base/buffer.h"
#include "base/map.h"

enum nettrace_state {
    NETTRACE_WANTS_MORE,
    NETTRACE_ENDED,
    NETTRACE_MALFORMED,
    NETTRACE_TOO_NEW,
    NETTRACE_ABANDONED, // by the visitor
    NETTRACE_OUT_OF_MEMORY,
};

// The numbers are those of version 6.
enum nettrace_block {
    NETTRACE_END,
    NETTRACE_TRACE,
    NETTRACE_EVENTS,
    NETTRACE_METADATA,
    NETTRACE_SEQUENCE_POINT,
    NETTRACE_STACKS,
    NETTRACE_THREADS,
    NETTRACE_REMOVED_THREADS,
    NETTRACE_OTHER_BLOCK
};

// Its spans are valid only during the visit.
struct nettrace_event {
    size_t provider; // an index into `providers`
    uint32_t id;
    uint64_t ticks;
    uint64_t pid;
    uint64_t thread;
    struct span stack; // return addresses of `pointer_bytes` each, innermost first
    struct span payload;
};

// Returns false to give up.
typedef bool nettrace_visitor(void *context, const struct nettrace_event *event);

// Set the first three fields, and zero the rest.
struct nettrace {
    const char *const *providers; // only their events are visited; ends with NULL
    nettrace_visitor *visit;
    void *context;

    enum nettrace_state state;
    bool is_version_6;
    uint64_t started_unix_ns, started_ticks, ticks_per_second; // 0 until the stream has told
    uint64_t pid;
    size_t pointer_bytes;
    // Events of different threads come out of order, but none that is to come is earlier than this.
    uint64_t settled_ticks;
    uint64_t lost_events; // events that the runtime had no room for

    struct buffer pending;
    uint64_t offset;      // of `pending` in the stream
    struct map events;    // by metadata id: the provider's index, above the event's id
    struct map sequences; // the last number seen, by thread
    struct map threads;   // in version 6, by index: the process's id, above the thread's
    struct map stack_places;
    struct buffer stacks;
};

void nettrace_read_block(struct nettrace *trace, enum nettrace_block kind, struct span bytes);

struct reader;
// Reads UTF-16 text and its terminator, and returns the text.
struct span nettrace_take_text(struct reader *reader);
