#include "agent/creations.h"

#include "agent/lock.h"
#include "base/hash.h"

#include <stdlib.h>

// Nothing tells when a method dies uncompiled. So one is forgotten once this many newer ones
// wait, or at the latest twice as many.
enum {
    GENERATION_SIZE = 48 * 1024,
    NAME_BYTES_HASHED = 64
};

struct creation {
    struct definition *stack;
    uint32_t waiting; // methods with this key
    uint32_t pattern_size;
    uint8_t pattern[];
};

static pthread_mutex_t creations_lock = PTHREAD_MUTEX_INITIALIZER;
static struct map young, old;

uint64_t creation_key(uint32_t object_hash, uint64_t name_hash)
{
    return hash_pair(object_hash, name_hash);
}

uint64_t creation_name_hash(struct span name)
{
    if (name.size > NAME_BYTES_HASHED)
        name.size = NAME_BYTES_HASHED;
    return hash_bytes(name, 0);
}

static struct map *holder_of(uint64_t key)
{
    return map_find(&old, key) ? &old : &young;
}

static void add(uint64_t key, struct definition *stack, struct span pattern)
{
    struct creation *creation = map_get(holder_of(key), key);
    if (creation) {
        creation->waiting++;
        if (creation->stack != stack)
            creation->stack = NULL;
        if (!span_equals(pattern, (struct span){creation->pattern, creation->pattern_size}))
            creation->pattern_size = 0;
        return;
    }
    if (young.count >= GENERATION_SIZE) {
        map_free_with_values(&old);
        old = young;
        young = (struct map){0};
    }
    creation = malloc(sizeof *creation + pattern.size);
    if (!creation || !map_put(&young, key, creation)) {
        free(creation);
        return;
    }
    *creation = (struct creation){stack, 1, (uint32_t)pattern.size};
    if (pattern.size)
        memcpy(creation->pattern, pattern.data, pattern.size);
}

void creation_add(uint64_t key, struct definition *stack, struct span pattern)
{
    lock(&creations_lock);
    add(key, stack, pattern);
    unlock(&creations_lock);
}

void creation_take(uint64_t key, struct source *source)
{
    lock(&creations_lock);
    struct map *holder = holder_of(key);
    struct creation *creation = map_get(holder, key);
    if (creation) {
        source->creator = creation->stack;
        buffer_append(&source->pattern, creation->pattern, creation->pattern_size);
        if (--creation->waiting == 0)
            free(map_remove(holder, key));
    }
    unlock(&creations_lock);
}

void creations_forget(void)
{
    lock(&creations_lock);
    map_free_with_values(&young);
    map_free_with_values(&old);
    unlock(&creations_lock);
}
