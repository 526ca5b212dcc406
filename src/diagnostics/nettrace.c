#include "diagnostics/nettrace.h"

#include "base/reader.h"

static const char signature[] = "Nettrace\x14\0\0\0!FastSerialization.1";

enum {
    TAG_NULL = 1,
    TAG_BEGIN = 5,
    TAG_END = 6,
    NEWEST_VERSION = 4,
    TRACE_OBJECT_BYTES = 48,
    BLOCK_IS_COMPRESSED = 1,
    GUID_BYTES = 16,
    // The runtime's blocks have about 100 KB.
    MOST_BLOCK_BYTES = 4 * 1024 * 1024,
    MOST_TYPE_NAME_BYTES = 64,
    MOST_MAP_ENTRIES = 65536,
};

// Which fields an event's header has. The others are as in the event before it.
enum {
    HAS_METADATA_ID = 0x01,
    HAS_SEQUENCE = 0x02,
    HAS_THREAD = 0x04,
    HAS_STACK = 0x08,
    HAS_ACTIVITY = 0x10,
    HAS_RELATED_ACTIVITY = 0x20,
    HAS_SIZE = 0x80,
};

struct event_header {
    uint64_t metadata_id;
    uint32_t sequence;
    uint64_t writer; // the thread whose sequence the number belongs to
    uint64_t size;
};

struct span nettrace_take_text(struct reader *reader)
{
    struct reader ahead = *reader;
    size_t size = 0;
    while (reader_u16(&ahead))
        size += sizeof(uint16_t);
    struct span text = reader_take(reader, size);
    (void)reader_u16(reader);
    return text;
}

static bool text_is(struct span units, const char *ascii)
{
    struct reader reader = reader_of(units);
    for (; *ascii; ascii++)
        if (reader_u16(&reader) != (uint8_t)*ascii)
            return false;
    return reader_left(&reader) == 0;
}

static struct map_slot *remember(struct nettrace *trace, struct map *map, uint64_t key)
{
    bool is_sound = key && map->count < MOST_MAP_ENTRIES;
    struct map_slot *slot = is_sound ? map_insert(map, key) : NULL;
    if (!slot)
        trace->state = is_sound ? NETTRACE_OUT_OF_MEMORY : NETTRACE_MALFORMED;
    return slot;
}

// Each thread numbers its events from 1, including those that it drops, so a gap in the numbers
// counts lost events.
static void follow_sequence(struct nettrace *trace, uint64_t thread, uint32_t sequence,
                            unsigned seen)
{
    struct map_slot *last = remember(trace, &trace->sequences, thread + 1);
    if (!last)
        return;
    if (sequence > last->number + seen)
        trace->lost_events += sequence - last->number - seen;
    if (seen || sequence > last->number)
        last->number = sequence;
}

static void take_event_header(struct reader *block, struct event_header *header)
{
    uint8_t fields = reader_u8(block);
    if (fields & HAS_METADATA_ID)
        header->metadata_id = reader_varint(block);
    if (fields & HAS_SEQUENCE) {
        header->sequence += (uint32_t)reader_varint(block);
        header->writer = reader_varint(block);
        (void)reader_varint(block); // the processor
    }
    header->sequence += header->metadata_id != 0;
    if (fields & HAS_THREAD)
        (void)reader_varint(block);
    if (fields & HAS_STACK)
        (void)reader_varint(block);
    (void)reader_varint(block); // the time
    if (fields & HAS_ACTIVITY)
        (void)reader_take(block, GUID_BYTES);
    if (fields & HAS_RELATED_ACTIVITY)
        (void)reader_take(block, GUID_BYTES);
    if (fields & HAS_SIZE)
        header->size = reader_varint(block);
}

static void define_event(struct nettrace *trace, struct span payload)
{
    struct reader reader = reader_of(payload);
    uint32_t metadata_id = reader_u32(&reader);
    struct span provider = nettrace_take_text(&reader);
    uint32_t event_id = reader_u32(&reader);
    if (reader.failed) {
        trace->state = NETTRACE_MALFORMED;
    } else if (text_is(provider, trace->provider)) {
        struct map_slot *slot = remember(trace, &trace->event_ids, metadata_id);
        if (slot)
            slot->number = event_id;
    }
}

static void deliver_event(struct nettrace *trace, const struct event_header *header,
                          struct span payload)
{
    follow_sequence(trace, header->writer, header->sequence, 1);
    const struct map_slot *event = map_find(&trace->event_ids, header->metadata_id);
    if (event && !trace->visit(trace->context, (uint32_t)event->number, payload))
        trace->state = NETTRACE_ABANDONED;
}

static void read_events(struct nettrace *trace, struct reader *block, bool are_definitions)
{
    uint16_t header_bytes = reader_u16(block);
    // Only compressed headers are read. No runtime since .NET Core 3.0 writes the other form.
    block->failed |= !(reader_u16(block) & BLOCK_IS_COMPRESSED) || header_bytes < block->offset;
    reader_seek(block, header_bytes);
    struct event_header header = {0};
    while (reader_left(block) && trace->state == NETTRACE_WANTS_MORE) {
        take_event_header(block, &header);
        struct span payload = reader_take(block, header.size);
        if (block->failed)
            return;
        if (are_definitions)
            define_event(trace, payload);
        else
            deliver_event(trace, &header, payload);
    }
}

static void read_sequence_point(struct nettrace *trace, struct reader *block)
{
    (void)reader_u64(block); // the time
    for (uint32_t left = reader_u32(block); left && !block->failed; left--) {
        uint64_t thread = reader_u64(block);
        uint32_t sequence = reader_u32(block);
        if (!block->failed)
            follow_sequence(trace, thread, sequence, 0);
    }
}

static void read_block(struct nettrace *trace, struct span type, struct span bytes)
{
    struct reader block = reader_of(bytes);
    if (span_is(type, "EventBlock"))
        read_events(trace, &block, false);
    else if (span_is(type, "MetadataBlock"))
        read_events(trace, &block, true);
    else if (span_is(type, "SPBlock"))
        read_sequence_point(trace, &block);
    if (block.failed)
        trace->state = NETTRACE_MALFORMED;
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
    require(trace, stream, reader_u32(stream) <= NEWEST_VERSION);
    uint32_t size = reader_u32(stream);
    require(trace, stream, size <= MOST_TYPE_NAME_BYTES);
    struct span name = reader_take(stream, size);
    expect_tag(trace, stream, TAG_END);
    return name;
}

// Fails the reader if the object is not all there.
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
        read_block(trace, type, block);
}

static void read_signature(struct nettrace *trace, struct reader *stream)
{
    struct span wanted = {(const uint8_t *)signature, sizeof signature - 1};
    require(trace, stream, span_equals(reader_take(stream, wanted.size), wanted));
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
    while (!stream.failed && trace->state == NETTRACE_WANTS_MORE) {
        if (trace->offset + used == 0)
            read_signature(trace, &stream);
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
    map_free(&trace->event_ids);
    map_free(&trace->sequences);
}
