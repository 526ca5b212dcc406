// Parses a stream of events in the nettrace format, version 4, as it arrives. It holds one block at
// a time, and trusts none of it.
//
// A parser is for one thread. The visitor runs inside nettrace_push, and its payload is valid only
// during that call.
#pragma once

#include "base/buffer.h"
#include "base/map.h"

enum nettrace_state {
    NETTRACE_WANTS_MORE,
    NETTRACE_ENDED,
    NETTRACE_MALFORMED,
    NETTRACE_ABANDONED, // by the visitor
    NETTRACE_OUT_OF_MEMORY,
};

// Returns false to give up.
typedef bool nettrace_visitor(void *context, uint32_t event_id, struct span payload);

// Set the first three fields, and zero the rest.
struct nettrace {
    const char *provider; // only this provider's events are visited
    nettrace_visitor *visit;
    void *context;

    enum nettrace_state state;
    uint64_t lost_events; // events that the runtime had no room for
    struct buffer pending;
    uint64_t offset;      // of `pending` in the stream
    struct map event_ids; // by metadata id, for the provider's events
    struct map sequences; // the last number seen, by thread
};

enum nettrace_state nettrace_push(struct nettrace *trace, struct span bytes);
void nettrace_free(struct nettrace *trace);

struct reader;
// Reads UTF-16 text and its terminator, and returns the text.
struct span nettrace_take_text(struct reader *reader);
