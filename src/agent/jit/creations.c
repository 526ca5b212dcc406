#include "agent/jit/creations.h"

#include "agent/core/lock.h"
#include "agent/core/profiler.h"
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
static atomic_bool has_unseen;

static bool names_suffice(void)
{
    return !has_unseen && !profiler_is_attached();
}

// No object's hash code is 0, so 0 makes the key of a method that is known by its name alone.
static uint64_t key_of(uint32_t object_hash, uint64_t name_hash)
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
        if (old.count)
            has_unseen = true;
        map_free_with_values(&old);
        old = young;
        young = (struct map){0};
    }
    creation = malloc(sizeof *creation + pattern.size);
    if (!creation || !map_put(&young, key, creation)) {
        free(creation);
        has_unseen = true;
        return;
    }
    *creation = (struct creation){stack, 1, (uint32_t)pattern.size};
    if (pattern.size)
        memcpy(creation->pattern, pattern.data, pattern.size);
}

bool creation_add_by_name(uint64_t name_hash, struct definition *stack, struct span pattern)
{
    uint64_t key = key_of(0, name_hash);
    lock(&creations_lock);
    // If the young generation is full, adding this method drops the old one, which may hold another
    // method of this name.
    bool is_alone =
        names_suffice() && young.count < GENERATION_SIZE && !map_find(holder_of(key), key);
    if (is_alone)
        add(key, stack, pattern);
    unlock(&creations_lock);
    return is_alone;
}

void creation_add(uint32_t object_hash, uint64_t name_hash, struct definition *stack,
                  struct span pattern)
{
    lock(&creations_lock);
    add(key_of(object_hash, name_hash), stack, pattern);
    unlock(&creations_lock);
}

void creations_note_unseen(void)
{
    has_unseen = true;
}

void creation_take(uint64_t name_hash, struct dynamic_info *info)
{
    uint64_t key = key_of(info->object_hash, name_hash);
    lock(&creations_lock);
    // The method may have been noted by name and have a hash code all the same, if the program
    // asked for one.
    if (info->object_hash && names_suffice() && !map_find(holder_of(key), key))
        key = key_of(0, name_hash);
    struct map *holder = holder_of(key);
    struct creation *creation = map_get(holder, key);
    if (creation) {
        info->creator = creation->stack;
        buffer_append(&info->pattern, creation->pattern, creation->pattern_size);
        if (--creation->waiting == 0)
            free(map_remove(holder, key));
    }
    unlock(&creations_lock);
}

void creations_forget(void)
{
    lock(&creations_lock);
    has_unseen = true;
    map_free_with_values(&young);
    map_free_with_values(&old);
    unlock(&creations_lock);
}
