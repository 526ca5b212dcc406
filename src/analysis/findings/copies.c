#include "analysis/findings/copies.h"

#include "base/hash.h"
#include "base/reader.h"

#include <stdlib.h>

// The limit keeps memory bounded for a program that emits new names without end.
enum {
    MOST_NAMES = 1 << 17
};

static void copy_free(struct buffer *copy)
{
    if (copy)
        buffer_free(copy);
    free(copy);
}

void copies_free(struct copies *copies)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&copies->live, slot));)
        copy_free(slot->pointer);
    map_free(&copies->live);
    map_free(&copies->compiled);
}

// Each copy is kept as a buffer. It holds the name of the load context, and then the id and name of
// each method that this copy was the first to compile.
static bool add_copy(struct copies *copies, const struct record_module_load *load)
{
    copy_free(map_remove(&copies->live, load->id));
    struct buffer *copy = calloc(1, sizeof *copy);
    if (!copy || !map_put(&copies->live, load->id, copy)) {
        free(copy);
        return false;
    }
    buffer_append_counted(copy, load->context);
    return !copy->failed;
}

static bool add_method(struct copies *copies, const struct record_compilation *method)
{
    struct buffer *copy = map_get(&copies->live, method->collectible_module);
    if (!copy || method->kind != KIND_METHOD || method->status != STATUS_OK ||
        (method->flags & (COMPILED_AGAIN | COMPILED_IN_VAIN)))
        return true;
    uint64_t key = hash_key(method->name, 0);
    if (copies->compiled.count >= MOST_NAMES && !map_find(&copies->compiled, key))
        return true;
    struct map_slot *times = map_insert(&copies->compiled, key);
    if (times && !times->number++) {
        buffer_append_varint(copy, method->id);
        buffer_append_counted(copy, method->name);
    }
    return times && !copy->failed;
}

bool copies_apply(struct copies *copies, const struct record *record,
                  const struct record_image *image)
{
    if (record->type == RECORD_COMPILATION)
        return add_method(copies, &record->compilation);
    if (record->type == RECORD_MODULE_UNLOAD)
        copy_free(map_remove(&copies->live, record->module_unload.id));
    if (record->type == RECORD_MODULE_LOAD && record->module_load.id && image &&
        (image->flags & IMAGE_COLLECTIBLE))
        return add_copy(copies, &record->module_load);
    return true;
}

struct copy_marks copies_marks(const struct copies *copies, uint64_t module)
{
    const struct buffer *copy = map_get(&copies->live, module);
    if (!copy)
        return (struct copy_marks){0};
    struct reader reader = reader_of(buffer_span(copy));
    struct copy_marks marks = {.context = reader_counted(&reader)};
    while (reader_left(&reader)) {
        uint64_t id = reader_varint(&reader);
        struct span name = reader_counted(&reader);
        const struct map_slot *times = map_find(&copies->compiled, hash_key(name, 0));
        if (!times || times->number > 1)
            continue;
        if (!marks.method_count)
            marks.example = id;
        if (marks.method_count < COUNT_OF(marks.methods))
            marks.methods[marks.method_count] = name;
        marks.method_count++;
    }
    return marks;
}
