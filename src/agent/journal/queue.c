#include "agent/journal/queue.h"

#include "agent/core/lock.h"

#include <errno.h>

enum {
    RECENT_BODIES = 1024,
    LARGE_BATCH_BYTES = 192 * 1024,
    // Kept free of the records that come in floods, for the few that tell how things ended.
    RESERVED_BYTES = 256 * 1024
};

#define BATCH_GAP_NS (10 * NS_PER_MS)
#define FLOODS                                                                                   \
    (RECORDS_OF(RECORD_COMPILATION) | RECORDS_OF(RECORD_FREE) | RECORDS_OF(RECORD_IMAGE_BYTES) | \
     RECORDS_OF(RECORD_SLOW_CALL) | RECORDS_OF(RECORD_COLLECTION) |                              \
     RECORDS_OF(RECORD_EARLIER_FREE))

static struct {
    pthread_mutex_t lock;
    pthread_cond_t wanted, finished;
    const struct ring *ring; // NULL while closed
    struct batch batch;      // the one being filled
    uint64_t events;
    // Batches are numbered from 1, across all sessions. Only the lock's holder changes `number`.
    _Atomic uint64_t number;
    uint64_t finished_number;
    uint64_t taken_ns;
    bool has_news, is_urgent, writer_is_idle;
    // A slot holds a body's hash plus the number of its batch, so a new batch voids them all.
    _Atomic uint64_t bodies[RECENT_BODIES];
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER};

// The functions from here to queue_open are called under the lock.

static void begin_batch(size_t half)
{
    queue.number++;
    queue.has_news = queue.is_urgent = false;
    queue.batch = (struct batch){.half = half};
    if (!queue.ring)
        return;
    queue.batch.records.data = queue.ring->halves[half];
    // In this order, the half's old records never appear under the new number.
    queue.ring->header->halves[half].size = 0;
    queue.ring->header->halves[half].first_event = queue.events;
    // Nor do new records appear under the old one, to a reader that checks it after copying them.
    atomic_thread_fence(memory_order_release);
}

// Waking the writer takes a system call, so a busy one is left to come by itself.
static void tell_writer(bool is_urgent)
{
    if ((queue.writer_is_idle && !queue.has_news) || (is_urgent && !queue.is_urgent))
        (void)pthread_cond_signal(&queue.wanted);
    queue.has_news = true;
    queue.is_urgent |= is_urgent;
}

static bool put(struct span encoded, size_t limit)
{
    struct batch *batch = &queue.batch;
    if (batch->records.size + encoded.size > limit)
        return false;
    memcpy(queue.ring->halves[batch->half] + batch->records.size, encoded.data, encoded.size);
    batch->records.size += encoded.size;
    atomic_store_explicit(&queue.ring->header->halves[batch->half].size, batch->records.size,
                          memory_order_release);
    return true;
}

// Stacks need functions, which need images: the recursion is three deep.
static bool put_definition(struct definition *definition, size_t limit) // NOLINT(misc-no-recursion)
{
    if (!definition || definition->queued_in == queue.number)
        return true;
    for (size_t i = 0; i < definition->need_count; i++)
        if (!put_definition(definition->needs[i], limit))
            return false;
    if (!put(definition->encoded, limit))
        return false;
    definition->queued_in = queue.number;
    definition->next_queued[queue.batch.half] = queue.batch.definitions;
    queue.batch.definitions = definition_retain(definition);
    return true;
}

static bool put_entry(const struct queue_entry *entry)
{
    const struct record *record = entry->record;
    size_t limit = RING_HALF_BYTES;
    if (record && record_is_among(record, FLOODS))
        limit -= RESERVED_BYTES;
    for (size_t i = 0; i < COUNT_OF(entry->needs->definitions); i++)
        if (!put_definition(entry->needs->definitions[i], limit))
            return false;
    if (!record)
        return true;
    if (!queue_has_body(record)) {
        uint64_t hash = record->compilation.body;
        if (!put(entry->encoded_body, limit))
            return false;
        atomic_store_explicit(&queue.bodies[hash % RECENT_BODIES], hash + queue.number,
                              memory_order_relaxed);
    }
    if (!put(entry->encoded, limit))
        return false;
    bool is_event = record_is_among(record, RING_EVENTS);
    queue.events += is_event;
    queue.batch.events += is_event;
    queue.batch.compilations += counts_as_compilation(record);
    atomic_store_explicit(&queue.ring->header->events_added, queue.events, memory_order_release);
    return true;
}

static void count_drop(bool is_compilation, int error)
{
    struct ring_header *header = queue.ring->header;
    header->drop_error = (uint64_t)error;
    (void)atomic_fetch_add(
        is_compilation ? &header->dropped_compilations : &header->dropped_other_records, 1);
}

void queue_open(const struct ring *ring)
{
    lock(&queue.lock);
    if (!queue.number) {
        condition_init(&queue.wanted);
        condition_init(&queue.finished);
    }
    queue.ring = ring;
    queue.events = queue.taken_ns = 0;
    queue.finished_number = queue.number;
    begin_batch(0);
    unlock(&queue.lock);
}

void queue_close(void)
{
    lock(&queue.lock);
    if (queue.ring) {
        queue.batch.ends_recording = queue.batch.is_last = true;
        tell_writer(true);
    }
    queue.ring = NULL;
    unlock(&queue.lock);
}

void queue_end_recording(void)
{
    lock(&queue.lock);
    if (queue.ring) {
        queue.batch.ends_recording = true;
        tell_writer(true);
    }
    unlock(&queue.lock);
}

bool queue_has_body(const struct record *record)
{
    uint64_t hash = record->type == RECORD_COMPILATION ? record->compilation.body : 0;
    return !hash || atomic_load_explicit(&queue.bodies[hash % RECENT_BODIES],
                                         memory_order_relaxed) == hash + queue.number;
}

bool queue_add(const struct queue_entry *entry)
{
    const struct record *record = entry->record;
    lock(&queue.lock);
    bool lacks_body = queue.ring && record && !entry->needs->body && !queue_has_body(record);
    if (queue.ring && !lacks_body) {
        if (!put_entry(entry))
            count_drop(record && counts_as_compilation(record), ENOBUFS);
        tell_writer(queue.batch.records.size > LARGE_BATCH_BYTES);
    }
    unlock(&queue.lock);
    return !lacks_body;
}

void queue_count_drop(bool is_compilation, int error)
{
    lock(&queue.lock);
    if (queue.ring) {
        count_drop(is_compilation, error);
        tell_writer(false);
    }
    unlock(&queue.lock);
}

void queue_wait(uint64_t deadline_ns)
{
    lock(&queue.lock);
    uint64_t awaited = queue.number - !queue.has_news;
    if (queue.has_news)
        tell_writer(true);
    while (queue.number && queue.finished_number < awaited &&
           condition_wait(&queue.finished, &queue.lock, deadline_ns))
        continue;
    unlock(&queue.lock);
}

struct batch queue_take(void)
{
    lock(&queue.lock);
    while (!queue.is_urgent &&
           condition_wait(&queue.wanted, &queue.lock, queue.taken_ns + BATCH_GAP_NS))
        continue;
    queue.writer_is_idle = true;
    while (!queue.has_news)
        (void)condition_wait(&queue.wanted, &queue.lock, NO_DEADLINE);
    queue.writer_is_idle = false;
    queue.taken_ns = clock_ns(CLOCK_MONOTONIC);
    struct batch batch = queue.batch;
    begin_batch(!batch.half);
    unlock(&queue.lock);
    return batch;
}

void queue_finish(const struct batch *batch)
{
    for (struct definition *definition = batch->definitions; definition;) {
        struct definition *next = definition->next_queued[batch->half];
        definition_release(definition);
        definition = next;
    }
    lock(&queue.lock);
    queue.finished_number++;
    (void)pthread_cond_broadcast(&queue.finished);
    unlock(&queue.lock);
}
