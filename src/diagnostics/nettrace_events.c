#include "diagnostics/nettrace_events.h"

#include "base/clock.h"
#include "base/reader.h"

#include <time.h>

enum {
    BLOCK_IS_COMPRESSED = 1,
    FORGETS_THREADS = 1,
    FORGETS_METADATA = 2,
    GUID_BYTES = 16,
    MOST_MAP_ENTRIES = 1 << 20,
};

// Which fields an event's header has. The others are as in the event before it.
enum {
    HAS_METADATA_ID = 0x01,
    HAS_SEQUENCE = 0x02,
    HAS_THREAD = 0x04,
    HAS_STACK = 0x08,
    HAS_ACTIVITY = 0x10, // in version 6, a list of labels
    HAS_RELATED_ACTIVITY = 0x20,
    IS_SORTED = 0x40,
    HAS_SIZE = 0x80,
};

enum {
    THREAD_NAME = 1,
    THREAD_PID,
    THREAD_ID,
    THREAD_PROPERTY
};

struct event_header {
    uint64_t metadata_id;
    uint32_t sequence;
    uint64_t writer; // the thread whose sequence the number belongs to
    uint64_t thread, stack, ticks, size;
    bool is_sorted;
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

static void take_compressed_header(const struct nettrace *trace, struct reader *block,
                                   struct event_header *header)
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
        header->thread = reader_varint(block);
    if (fields & HAS_STACK)
        header->stack = reader_varint(block);
    header->ticks += reader_varint(block);
    if (fields & HAS_ACTIVITY && trace->is_version_6)
        (void)reader_varint(block);
    if (fields & HAS_ACTIVITY && !trace->is_version_6)
        (void)reader_take(block, GUID_BYTES);
    if (fields & HAS_RELATED_ACTIVITY && !trace->is_version_6)
        (void)reader_take(block, GUID_BYTES);
    header->is_sorted = fields & IS_SORTED;
    if (fields & HAS_SIZE)
        header->size = reader_varint(block);
}

static void take_plain_header(const struct nettrace *trace, struct reader *block,
                              struct event_header *header)
{
    (void)reader_u32(block); // the size of the whole
    uint32_t id = reader_u32(block);
    header->metadata_id = id & INT32_MAX;
    header->is_sorted = id > INT32_MAX;
    header->sequence = reader_u32(block);
    header->thread = reader_u64(block);
    header->writer = reader_u64(block);
    (void)reader_u32(block); // the processor
    header->stack = reader_u32(block);
    header->ticks = reader_u64(block);
    (void)reader_take(block, trace->is_version_6 ? sizeof(uint32_t) : 2 * (size_t)GUID_BYTES);
    header->size = reader_u32(block);
}

static void define_event(struct nettrace *trace, struct span definition)
{
    struct reader reader = reader_of(definition);
    bool is_6 = trace->is_version_6;
    uint64_t metadata_id = is_6 ? reader_varint(&reader) : reader_u32(&reader);
    struct span provider = is_6 ? reader_counted(&reader) : nettrace_take_text(&reader);
    uint32_t event_id = is_6 ? (uint32_t)reader_varint(&reader) : reader_u32(&reader);
    if (reader.failed) {
        trace->state = NETTRACE_MALFORMED;
        return;
    }
    for (uint64_t i = 0; trace->providers[i]; i++) {
        if (!(is_6 ? span_is : text_is)(provider, trace->providers[i]))
            continue;
        struct map_slot *slot = remember(trace, &trace->events, metadata_id + 1);
        if (slot)
            slot->number = i << 32 | event_id;
    }
}

static struct span stack_of(const struct nettrace *trace, uint64_t id)
{
    const struct map_slot *place = map_find(&trace->stack_places, id);
    if (!place)
        return (struct span){0};
    struct reader stacks = reader_of(buffer_span(&trace->stacks));
    reader_seek(&stacks, place->number);
    return reader_counted(&stacks);
}

static void deliver_event(struct nettrace *trace, const struct event_header *header,
                          struct span payload)
{
    follow_sequence(trace, header->writer, header->sequence, 1);
    if (header->is_sorted)
        trace->settled_ticks = header->ticks;
    const struct map_slot *kind = map_find(&trace->events, header->metadata_id + 1);
    if (!kind)
        return;
    const struct map_slot *thread = map_find(&trace->threads, header->thread + 1);
    const struct nettrace_event event = {
        .provider = kind->number >> 32,
        .id = (uint32_t)kind->number,
        .ticks = header->ticks,
        .pid = thread && thread->number >> 32 ? thread->number >> 32 : trace->pid,
        .thread = thread && (uint32_t)thread->number ? (uint32_t)thread->number : header->thread,
        .stack = stack_of(trace, header->stack),
        .payload = payload};
    if (!trace->visit(trace->context, &event))
        trace->state = NETTRACE_ABANDONED;
}

static void read_events(struct nettrace *trace, struct reader *block, bool are_definitions)
{
    uint16_t header_bytes = reader_u16(block);
    bool is_compressed = reader_u16(block) & BLOCK_IS_COMPRESSED;
    block->failed |= header_bytes < block->offset;
    reader_seek(block, header_bytes);
    struct event_header header = {0};
    while (reader_left(block) && trace->state == NETTRACE_WANTS_MORE) {
        (is_compressed ? take_compressed_header : take_plain_header)(trace, block, &header);
        struct span payload = reader_take(block, header.size);
        if (!is_compressed && !trace->is_version_6 && reader_left(block))
            (void)reader_take(block, -block->offset % sizeof(uint32_t));
        if (block->failed)
            return;
        if (are_definitions)
            define_event(trace, payload);
        else
            deliver_event(trace, &header, payload);
    }
}

static void read_metadata_rows(struct nettrace *trace, struct reader *block)
{
    (void)reader_take(block, reader_u16(block));
    while (reader_left(block) && trace->state == NETTRACE_WANTS_MORE)
        define_event(trace, reader_take(block, reader_u16(block)));
}

static void forget(struct map *map)
{
    map_free(map);
    *map = (struct map){0};
}

static void read_sequence_point(struct nettrace *trace, struct reader *block)
{
    bool is_6 = trace->is_version_6;
    trace->settled_ticks = reader_u64(block);
    uint32_t flags = is_6 ? reader_u32(block) : 0;
    for (uint32_t left = reader_u32(block); left && !block->failed; left--) {
        uint64_t thread = is_6 ? reader_varint(block) : reader_u64(block);
        uint32_t sequence = is_6 ? (uint32_t)reader_varint(block) : reader_u32(block);
        if (!block->failed)
            follow_sequence(trace, thread, sequence, 0);
    }
    forget(&trace->stack_places);
    buffer_clear(&trace->stacks);
    if (flags & FORGETS_THREADS) {
        forget(&trace->threads);
        forget(&trace->sequences);
    }
    if (flags & FORGETS_METADATA)
        forget(&trace->events);
}

static void read_stacks(struct nettrace *trace, struct reader *block)
{
    uint64_t id = reader_u32(block);
    for (uint32_t left = reader_u32(block); left && !block->failed; left--, id++) {
        struct map_slot *place = id ? map_insert(&trace->stack_places, id) : NULL;
        if (place)
            place->number = trace->stacks.size;
        buffer_append_counted(&trace->stacks, reader_take(block, reader_u32(block)));
        if ((id && !place) || trace->stacks.failed) {
            trace->state = NETTRACE_OUT_OF_MEMORY;
            return;
        }
    }
}

static void read_thread(struct nettrace *trace, struct reader row)
{
    struct map_slot *slot = remember(trace, &trace->threads, reader_varint(&row) + 1);
    uint64_t pid = 0, id = 0;
    for (uint8_t kind; (kind = reader_u8(&row)) && kind <= THREAD_PROPERTY;) {
        if (kind == THREAD_PID || kind == THREAD_ID)
            *(kind == THREAD_PID ? &pid : &id) = reader_varint(&row);
        else
            (void)reader_counted(&row);
        if (kind == THREAD_PROPERTY)
            (void)reader_counted(&row);
    }
    if (slot)
        slot->number = pid << 32 | (uint32_t)id;
}

static void remove_thread(struct nettrace *trace, struct reader *block)
{
    uint64_t thread = reader_varint(block);
    follow_sequence(trace, thread, (uint32_t)reader_varint(block), 0);
    (void)map_remove(&trace->sequences, thread + 1);
    (void)map_remove(&trace->threads, thread + 1);
}

static uint64_t take_date(struct reader *block)
{
    struct tm date = {.tm_year = reader_u16(block) - 1900};
    date.tm_mon = reader_u16(block) - 1;
    date.tm_wday = reader_u16(block);
    date.tm_mday = reader_u16(block);
    date.tm_hour = reader_u16(block);
    date.tm_min = reader_u16(block);
    date.tm_sec = reader_u16(block);
    return (uint64_t)timegm(&date) * NS_PER_SECOND + reader_u16(block) * NS_PER_MS;
}

static void read_trace(struct nettrace *trace, struct reader *block)
{
    block->failed |= trace->ticks_per_second != 0; // a stream has only one such block
    uint64_t unix_ns = take_date(block), ticks = reader_u64(block), frequency = reader_u64(block);
    uint32_t pointer_bytes = reader_u32(block);
    block->failed |= !frequency || (pointer_bytes != 4 && pointer_bytes != 8);
    if (block->failed)
        return;
    trace->started_unix_ns = unix_ns;
    trace->started_ticks = ticks;
    trace->ticks_per_second = frequency;
    trace->pointer_bytes = pointer_bytes;
    if (!trace->is_version_6) {
        trace->pid = reader_u32(block);
        return;
    }
    for (uint32_t left = reader_u32(block); left && !block->failed; left--) {
        bool is_pid = span_is(reader_counted(block), "ProcessId");
        struct span value = reader_counted(block);
        for (size_t i = 0; is_pid && i < value.size; i++)
            trace->pid = (uint32_t)(trace->pid * 10 + value.data[i] - '0');
    }
}

void nettrace_read_block(struct nettrace *trace, enum nettrace_block kind, struct span bytes)
{
    struct reader block = reader_of(bytes);
    if (kind == NETTRACE_TRACE)
        read_trace(trace, &block);
    else if (!trace->ticks_per_second)
        block.failed = true;
    else if (kind == NETTRACE_END)
        trace->state = NETTRACE_ENDED;
    else if (kind == NETTRACE_METADATA && trace->is_version_6)
        read_metadata_rows(trace, &block);
    else if (kind == NETTRACE_EVENTS || kind == NETTRACE_METADATA)
        read_events(trace, &block, kind == NETTRACE_METADATA);
    else if (kind == NETTRACE_SEQUENCE_POINT)
        read_sequence_point(trace, &block);
    else if (kind == NETTRACE_STACKS)
        read_stacks(trace, &block);
    while (kind == NETTRACE_THREADS && reader_left(&block))
        read_thread(trace, reader_of(reader_take(&block, reader_u16(&block))));
    while (kind == NETTRACE_REMOVED_THREADS && reader_left(&block))
        remove_thread(trace, &block);
    if (block.failed)
        trace->state = NETTRACE_MALFORMED;
}
