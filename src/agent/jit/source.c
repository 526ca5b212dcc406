#include "agent/jit/source.h"

#include "agent/core/lock.h"

#include <stdlib.h>

static pthread_mutex_t kept_lock = PTHREAD_MUTEX_INITIALIZER;
static struct map kept; // by function

struct source *source_new(void)
{
    struct source *source = malloc(sizeof *source);
    if (source) {
        memset(source, 0, offsetof(struct source, storage));
        source->locals = buffer_in(source->storage[0], sizeof source->storage[0]);
        source->data = buffer_in(source->storage[1], sizeof source->storage[1]);
    }
    return source;
}

void source_free(struct source *source)
{
    if (!source)
        return;
    buffer_free(&source->locals);
    buffer_free(&source->clauses);
    buffer_free(&source->resolutions);
    buffer_free(&source->data);
    buffer_free(&source->pattern);
    map_free(&source->by_token);
    free(source);
}

struct resolution *source_resolution(struct source *source, uint32_t token)
{
    struct map_slot *slot = map_insert(&source->by_token, (uint64_t)token + 1);
    if (slot && !slot->number) {
        buffer_append(&source->resolutions, &(struct resolution){.token = token},
                      sizeof(struct resolution));
        slot->number = source->resolutions.size / sizeof(struct resolution);
    }
    source->is_incomplete |= !slot || source->resolutions.failed;
    if (!slot || source->is_incomplete)
        return NULL;
    return (struct resolution *)source->resolutions.data + slot->number - 1;
}

void source_keep(function_id function, struct source *source)
{
    lock(&kept_lock);
    struct source *replaced = map_remove(&kept, function);
    bool is_kept = map_put(&kept, function, source);
    unlock(&kept_lock);
    source_free(replaced);
    if (!is_kept)
        source_free(source);
}

struct source *source_take(function_id function)
{
    lock(&kept_lock);
    struct source *source = map_remove(&kept, function);
    unlock(&kept_lock);
    return source;
}
