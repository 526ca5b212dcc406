#include "diagnostics/nettrace.h"

#include "base/reader.h"

#define MAGIC "Nettrace"
#define OLD_FRAMING "!FastSerialization.1"

enum {
    TAG_NULL = 1,
    TAG_BEGIN = 5,
    TAG_END = 6,
    NEWEST_OLD_VERSION = 5,
    NEWEST_VERSION = 6,
    TRACE_OBJECT_BYTES = 48,
    // The runtime's blocks have about 100 KB.
    MOST_BLOCK_BYTES = (1 << 24) - 1,
    MOST_TYPE_NAME_BYTES = 64,
};

static enum nettrace_block block_named(struct span type)
{
    static const char *const names[] = {[NETTRACE_TRACE] = "Trace",
                                        [NETTRACE_EVENTS] = "EventBlock",
                                        [NETTRACE_METADATA] = "MetadataBlock",
                                        [NETTRACE_SEQUENCE_POINT] = "SPBlock",
                                        [NETTRACE_STACKS] = "StackBlock"};
    for (unsigned kind = NETTRACE_TRACE; kind < COUNT_OF(names); kind++)
        if (span_is(type, names[kind]))
            return kind;
    return NETTRACE_OTHER_BLOCK;
}

// Marks the stream as malformed unless the condition holds. If the reader has run out of bytes, the
// condition was tested on bytes that have not yet arrived, and means nothing.
static void require(struct nettrace *trace, struct reader *stream, bool condition)
{
    if (!condition && !stream->failed) {
        trace->state = NETTRACE_MALFORMED;
        stream->failed = true;
    }
}

static void expect_tag(struct nettrace *trace, struct reader *stream, uint8_t tag)
{
    require(trace, stream, reader_u8(stream) == tag);
}

static struct span take_type(struct nettrace *trace, struct reader *stream)
{
    expect_tag(trace, stream, TAG_BEGIN);
    expect_tag(trace, stream, TAG_NULL);
    // The type's version, which is followed by the oldest version of reader that can read it.
    (void)reader_u32(stream);
    require(trace, stream, reader_u32(stream) <= NEWEST_OLD_VERSION);
    uint32_t size = reader_u32(stream);
    require(trace, stream, size <= MOST_TYPE_NAME_BYTES);
    struct span name = reader_take(stream, size);
    expect_tag(trace, stream, TAG_END);
    return name;
}

// A block of version 4 or 5. Fails the reader if it is not all there.
static void read_object(struct nettrace *trace, struct reader *stream)
{
    uint8_t tag = reader_u8(stream);
    if (tag == TAG_NULL) {
        trace->state = NETTRACE_ENDED;
        return;
    }
    require(trace, stream, tag == TAG_BEGIN);
    struct span type = take_type(trace, stream);
    uint32_t size = TRACE_OBJECT_BYTES;
    if (!span_is(type, "Trace")) {
        size = reader_u32(stream);
        require(trace, stream, size <= MOST_BLOCK_BYTES);
        (void)reader_take(stream, -(trace->offset + stream->offset) % sizeof(uint32_t));
    }
    struct span block = reader_take(stream, size);
    expect_tag(trace, stream, TAG_END);
    if (!stream->failed)
        nettrace_read_block(trace, block_named(type), block);
}

// The same for version 6.
static void read_block(struct nettrace *trace, struct reader *stream)
{
    uint32_t header = reader_u32(stream), kind = header >> 24;
    struct span block = reader_take(stream, header & MOST_BLOCK_BYTES);
    if (!stream->failed)
        nettrace_read_block(trace, kind < NETTRACE_OTHER_BLOCK ? kind : NETTRACE_OTHER_BLOCK,
                            block);
}

static void read_signature(struct nettrace *trace, struct reader *stream)
{
    require(trace, stream, span_is(reader_take(stream, strlen(MAGIC)), MAGIC));
    uint32_t name_bytes = reader_u32(stream);
    trace->is_version_6 = !name_bytes;
    if (name_bytes) {
        require(trace, stream, name_bytes == strlen(OLD_FRAMING));
        require(trace, stream, span_is(reader_take(stream, name_bytes), OLD_FRAMING));
        return;
    }
    if (reader_u32(stream) > NEWEST_VERSION)
        trace->state = NETTRACE_TOO_NEW;
    (void)reader_u32(stream); // the minor version, which breaks no reader
}

enum nettrace_state nettrace_push(struct nettrace *trace, struct span bytes)
{
    if (trace->state != NETTRACE_WANTS_MORE)
        return trace->state;
    buffer_append_span(&trace->pending, bytes);
    if (trace->pending.failed)
        return trace->state = NETTRACE_OUT_OF_MEMORY;
    struct reader stream = reader_of(buffer_span(&trace->pending));
    size_t used = 0;
    if (!trace->offset) {
        read_signature(trace, &stream);
        used = stream.failed ? 0 : stream.offset;
    }
    while (!stream.failed && trace->state == NETTRACE_WANTS_MORE) {
        if (trace->is_version_6)
            read_block(trace, &stream);
        else
            read_object(trace, &stream);
        used = stream.failed ? used : stream.offset;
    }
    if (used) {
        memmove(trace->pending.data, trace->pending.data + used, trace->pending.size - used);
        buffer_truncate(&trace->pending, trace->pending.size - used);
        trace->offset += used;
    }
    return trace->state;
}

void nettrace_free(struct nettrace *trace)
{
    buffer_free(&trace->pending);
    buffer_free(&trace->stacks);
    map_free(&trace->stack_places);
    map_free(&trace->threads);
    map_free(&trace->events);
    map_free(&trace->sequences);
}
