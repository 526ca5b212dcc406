// Writes and reads the mentions of a function record: the methods and types that a frame's machine
// code refers to. Readers use them to tell which methods were inlined into the frame. Any thread
// may call these functions.
#pragma once

#include "base/buffer.h"
#include "base/hash.h"
#include "base/reader.h"

enum {
    MOST_MENTIONS = 256,    // that the agent writes for one frame, and that readers take
    MOST_REPEATED_CALLS = 6 // further calls to one method are left out
};

enum mention_kind {
    MENTION_CALL,      // the code calls this method, or jumps to it
    MENTION_THIS_CALL, // likewise, and that is the call which the frame is in
    MENTION_ADDRESS,   // it loads the method's address, as it does before it inlines a delegate
    MENTION_TYPE,      // it casts to this type, tests for it, or makes one
    MENTION_OFFERED,   // the JIT asked to inline this method, which is not the framework's
    MENTION_NAMED,     // the statement's IL has exactly one call to a method of this one's name
};

struct mention {
    uint32_t kind;
    uint32_t assembly; // mention_assembly of its name
    uint32_t token;    // a MethodDef or a TypeDef
};

static inline uint32_t mention_assembly(struct span name)
{
    return (uint32_t)hash_bytes(name, 0);
}

static inline void mention_append(struct buffer *mentions, struct mention mention)
{
    buffer_append_u8(mentions, (uint8_t)mention.kind);
    buffer_append_u32(mentions, mention.assembly);
    buffer_append_u32(mentions, mention.token);
}

enum {
    MENTION_BYTES = 9
};

static inline bool mention_next(struct reader *mentions, struct mention *mention)
{
    if (mentions->offset >= (size_t)MOST_MENTIONS * MENTION_BYTES)
        return false;
    mention->kind = reader_u8(mentions);
    mention->assembly = reader_u32(mentions);
    mention->token = reader_u32(mentions);
    return !mentions->failed;
}

// How many of the mentions equal `wanted`.
static inline size_t mentions_count(struct span mentions, struct mention wanted)
{
    size_t count = 0;
    struct reader reader = reader_of(mentions);
    for (struct mention each; mention_next(&reader, &each);)
        count += each.kind == wanted.kind && each.assembly == wanted.assembly &&
                 each.token == wanted.token;
    return count;
}
