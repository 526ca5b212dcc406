#include "agent/journal/definition.h"

#include "agent/core/lock.h"
#include "base/hash.h"
#include "base/map.h"

#include <stdlib.h>

// The cap refuses only new stacks and functions. Images are freed when their modules unload, and
// the totals cannot do without them.
enum {
    STACK_MEMORY_CAP = 32 * 1024 * 1024
};

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static struct map by_contents;
static uint64_t last_id;
static size_t bytes_held;

static size_t size_of(size_t need_count, size_t encoded_size)
{
    return sizeof(struct definition) + need_count * sizeof(struct definition *) + encoded_size;
}

static bool encode_as(struct record record, uint64_t id, struct buffer *out)
{
    if (record.type == RECORD_IMAGE)
        record.image.id = id;
    else if (record.type == RECORD_FUNCTION)
        record.function.id = id;
    else
        record.stack.id = id;
    buffer_clear(out);
    record_encode(&record, out);
    return !out->failed;
}

static struct definition *add(uint64_t key, struct span encoded, struct definition *const *needs,
                              size_t need_count)
{
    size_t size = size_of(need_count, encoded.size);
    struct definition *definition = malloc(size);
    if (!definition || !map_put(&by_contents, key, definition)) {
        free(definition);
        return NULL;
    }
    uint8_t *bytes = (uint8_t *)definition + size - encoded.size;
    memcpy(bytes, encoded.data, encoded.size);
    *definition = (struct definition){
        .id = ++last_id, .key = key, .encoded = {bytes, encoded.size}, .need_count = need_count};
    for (size_t i = 0; i < need_count; i++)
        definition->needs[i] = definition_retain(needs[i]);
    bytes_held += size;
    return definition;
}

struct definition *definition_intern(const struct record *record, struct definition *const *needs,
                                     size_t need_count)
{
    uint8_t storage[512];
    struct buffer encoded = buffer_in(storage, sizeof storage);
    struct definition *definition = NULL;
    if (encode_as(*record, 0, &encoded)) {
        uint64_t key = hash_key(buffer_span(&encoded), 0);
        lock(&table_lock);
        definition = map_get(&by_contents, key);
        bool has_room = record->type == RECORD_IMAGE || bytes_held < STACK_MEMORY_CAP;
        if (!definition && has_room && encode_as(*record, last_id + 1, &encoded))
            definition = add(key, buffer_span(&encoded), needs, need_count);
        // Stacks and their functions are never freed, so that one stack keeps one id.
        if (definition && record->type != RECORD_IMAGE && !definition->references)
            definition->references++;
        (void)definition_retain(definition);
        unlock(&table_lock);
    }
    buffer_free(&encoded);
    return definition;
}

struct definition *definition_retain(struct definition *definition)
{
    if (definition)
        definition->references++;
    return definition;
}

void definition_release(struct definition *definition)
{
    if (!definition)
        return;
    // The count drops under the lock, so that no thread finds the definition between its last
    // release and its removal.
    lock(&table_lock);
    if (--definition->references == 0) {
        (void)map_remove(&by_contents, definition->key);
        bytes_held -= size_of(definition->need_count, definition->encoded.size);
        free(definition);
    }
    unlock(&table_lock);
}
