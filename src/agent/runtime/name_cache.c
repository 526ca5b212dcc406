#include "agent/runtime/name_cache.h"

#include "agent/core/lock.h"
#include "agent/runtime/modules.h"
#include "base/map.h"

#include <stdlib.h>

enum {
    CACHE_BYTES = 512 * 1024
};

struct text {
    size_t size;
    uint8_t bytes[];
};

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static struct map texts;
static size_t bytes_held;
static uint64_t generation;

static void forget_if_stale(void)
{
    uint64_t current = modules_generation();
    if (generation == current && bytes_held <= CACHE_BYTES)
        return;
    map_free_with_values(&texts);
    bytes_held = 0;
    generation = current;
}

bool name_cache_find(uint64_t key, struct buffer *out)
{
    lock(&cache_lock);
    forget_if_stale();
    const struct text *text = map_get(&texts, key);
    if (text)
        buffer_append(out, text->bytes, text->size);
    unlock(&cache_lock);
    return text != NULL;
}

void name_cache_add(uint64_t key, struct span text)
{
    struct text *copy = text.size ? malloc(sizeof *copy + text.size) : NULL;
    if (!copy)
        return;
    copy->size = text.size;
    memcpy(copy->bytes, text.data, text.size);
    lock(&cache_lock);
    forget_if_stale();
    if (!map_get(&texts, key) && map_put(&texts, key, copy))
        bytes_held += sizeof *copy + text.size + 2 * sizeof(struct map_slot);
    else
        free(copy);
    unlock(&cache_lock);
}
