#include "agent/runtime/dynamic_info.h"

#include "agent/core/lock.h"

#include <stdlib.h>

static pthread_mutex_t kept_lock = PTHREAD_MUTEX_INITIALIZER;
static struct map kept; // by function

struct dynamic_info *dynamic_info_new(void)
{
    struct dynamic_info *info = malloc(sizeof *info);
    if (info) {
        memset(info, 0, offsetof(struct dynamic_info, storage));
        info->locals = buffer_in(info->storage[0], sizeof info->storage[0]);
        info->data = buffer_in(info->storage[1], sizeof info->storage[1]);
    }
    return info;
}

void dynamic_info_free(struct dynamic_info *info)
{
    if (!info)
        return;
    buffer_free(&info->locals);
    buffer_free(&info->clauses);
    buffer_free(&info->resolutions);
    buffer_free(&info->data);
    buffer_free(&info->pattern);
    map_free(&info->by_token);
    free(info);
}

struct resolution *dynamic_info_resolution(struct dynamic_info *info, uint32_t token)
{
    struct map_slot *slot = map_insert(&info->by_token, (uint64_t)token + 1);
    if (slot && !slot->number) {
        buffer_append(&info->resolutions, &(struct resolution){.token = token},
                      sizeof(struct resolution));
        slot->number = info->resolutions.size / sizeof(struct resolution);
    }
    info->is_incomplete |= !slot || info->resolutions.failed;
    if (!slot || info->is_incomplete)
        return NULL;
    return (struct resolution *)info->resolutions.data + slot->number - 1;
}

bool dynamic_info_refers_to(const struct dynamic_info *info, function_id function)
{
    const struct buffer *known = info ? &info->resolutions : NULL;
    for (size_t i = 0; known && i < known->size / sizeof(struct resolution); i++)
        if (((const struct resolution *)known->data)[i].method == function)
            return true;
    return false;
}

void dynamic_info_keep(function_id function, struct dynamic_info *info)
{
    lock(&kept_lock);
    struct dynamic_info *replaced = map_remove(&kept, function);
    bool is_kept = map_put(&kept, function, info);
    unlock(&kept_lock);
    dynamic_info_free(replaced);
    if (!is_kept)
        dynamic_info_free(info);
}

struct dynamic_info *dynamic_info_take(function_id function)
{
    lock(&kept_lock);
    struct dynamic_info *info = map_remove(&kept, function);
    unlock(&kept_lock);
    return info;
}

static void thread_ended(UNUSED struct thread *thread, void *next)
{
    dynamic_info_free(*(struct dynamic_info **)next);
}

static struct thread_part part = {.size = sizeof(struct dynamic_info *), .end = thread_ended};

void dynamic_info_init(void)
{
    thread_part_add(&part);
}

struct dynamic_info **dynamic_info_next(const struct thread *thread)
{
    return thread_part_of(thread, &part);
}
