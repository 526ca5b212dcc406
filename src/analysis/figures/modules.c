#include "analysis/figures/modules.h"

static struct module_row *row_for(struct modules *modules, const struct event *event)
{
    uint64_t key = recording_id(event->process, event->image->id);
    struct module_row *row = map_get(&modules->by_image, key);
    if (row)
        return row;
    row = arena_allocate(&modules->arena, sizeof *row);
    if (!row)
        return NULL;
    row->pid = event->process->pid;
    row->flags = event->image->flags;
    row->name = arena_copy(&modules->arena, event->image->name);
    row->path = arena_copy(&modules->arena, event->image->path);
    if (!row->name.data || !row->path.data || !map_put(&modules->by_image, key, row))
        return NULL;
    *(modules->last_row ? &modules->last_row->next : &modules->rows) = row;
    modules->last_row = row;
    return row;
}

static enum reduction take(void *state, const struct event *event)
{
    struct modules *modules = state;
    if (event->record->type == RECORD_CHECKPOINT) {
        modules->loads += cursor_missed(event->cursor)->module_loads;
        modules->unloads += cursor_missed(event->cursor)->module_unloads;
        return REDUCE_MORE;
    }
    bool loaded = event->record->type == RECORD_MODULE_LOAD;
    modules->loads += loaded;
    modules->unloads += !loaded;
    if (!event->image)
        return REDUCE_MORE;
    struct module_row *row = row_for(modules, event);
    if (!row)
        return REDUCE_OUT_OF_MEMORY;
    row->loads += loaded;
    row->unloads += !loaded;
    return REDUCE_MORE;
}

struct reducer modules_reducer(struct modules *modules)
{
    record_mask types = RECORDS_OF(RECORD_MODULE_LOAD) | RECORDS_OF(RECORD_MODULE_UNLOAD) |
                        RECORDS_OF(RECORD_CHECKPOINT);
    return (struct reducer){.state = modules, .types = types, .take = take};
}

void modules_free(struct modules *modules)
{
    map_free(&modules->by_image);
    arena_free(&modules->arena);
}
