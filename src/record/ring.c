#include "record/ring.h"

#include "os/shared_memory.h"

#include <stdio.h>
#include <sys/mman.h>

enum {
    KEPT_BYTES = 256 * 1024 // of each half
};

_Static_assert(sizeof(struct ring_header) <= RING_HEADER_BYTES, "The header must fit.");
_Static_assert((size_t)RING_HALF_BYTES > (size_t)RECORD_MAX_PAYLOAD, "Any record must fit.");

static struct ring ring_at(uint8_t *memory, int id)
{
    return (struct ring){
        .header = (struct ring_header *)memory,
        .halves = {memory + RING_HEADER_BYTES, memory + RING_HEADER_BYTES + RING_HALF_BYTES},
        .half_bytes = RING_HALF_BYTES,
        .id = id};
}

bool ring_create(struct ring *ring, const char *recording, struct process_id process)
{
    int id = -1;
    void *memory = shared_memory_create(RING_BYTES, &id);
    if (!memory) {
        id = -1;
        memory = mmap(NULL, RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    }
    if (memory == MAP_FAILED)
        return false;
    *ring = ring_at(memory, id);
    ring->header->process = process;
    (void)snprintf(ring->header->recording, sizeof ring->header->recording, "%s", recording);
    atomic_thread_fence(memory_order_release);
    memcpy(ring->header->magic, RING_MAGIC, sizeof ring->header->magic);
    return true;
}

bool ring_open(struct ring *ring, int id)
{
    void *memory = shared_memory_map_to_read(id);
    if (!memory)
        return false;
    *ring = ring_at(memory, id);
    if (memcmp(ring->header->magic, RING_MAGIC, sizeof ring->header->magic) == 0) {
        // This pairs with the fence in ring_create.
        atomic_thread_fence(memory_order_acquire);
        return true;
    }
    ring_close(ring);
    return false;
}

void ring_close(struct ring *ring)
{
    if (ring->id >= 0)
        shared_memory_unmap(ring->header);
    else
        (void)munmap(ring->header, RING_BYTES);
    ring->header = NULL;
}

void ring_remove(const struct ring *ring)
{
    if (ring->id >= 0)
        shared_memory_remove(ring->id);
}

void ring_publish_progress(const struct ring *ring, const struct ring_progress *progress)
{
    struct ring_header *header = ring->header;
    uint64_t spare = (header->current_progress + 1) % COUNT_OF(header->progress);
    header->progress[spare] = *progress;
    atomic_store_explicit(&header->current_progress, spare, memory_order_release);
    atomic_store_explicit(&header->events_taken, progress->events, memory_order_release);
}

void ring_shrink_half(const struct ring *ring, size_t half, size_t used_bytes)
{
    if (used_bytes <= KEPT_BYTES)
        return;
    atomic_store(&ring->header->halves[half].size, 0);
    shared_memory_discard(ring->halves[half] + KEPT_BYTES, RING_HALF_BYTES - KEPT_BYTES);
}
