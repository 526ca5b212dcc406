#include "import/definitions.h"

#include "base/hash.h"
#include "record/frames.h"

#include <stdlib.h>

void definitions_free(struct definitions *definitions)
{
    map_free_with_values(&definitions->modules);
    map_free(&definitions->images);
    map_free(&definitions->functions);
    map_free(&definitions->stacks);
    buffer_free(&definitions->path);
    buffer_free(&definitions->text);
    buffer_free(&definitions->frames);
}

// Sets `id`, a field of the record, and writes the record unless its key is known.
static uint64_t define(struct definitions *definitions, struct map *ids, uint64_t key,
                       struct record *record, uint64_t *id)
{
    struct map_slot *slot = map_insert(ids, key | 1);
    definitions->out->failed |= !slot;
    if (slot && !slot->number) {
        *id = slot->number = ids->count;
        record_encode(record, definitions->out);
    }
    return slot ? slot->number : 0;
}

// A path may be of Windows or of Linux.
static struct span stem_of(struct span path)
{
    for (size_t i = path.size; i > 0; i--)
        if (path.data[i - 1] == '/' || path.data[i - 1] == '\\') {
            path = (struct span){path.data + i, path.size - i};
            break;
        }
    struct span ending = {path.size > 4 ? path.data + path.size - 4 : NULL, path.size > 4 ? 4 : 0};
    path.size -= span_is(ending, ".dll") || span_is(ending, ".exe") ? ending.size : 0;
    return path;
}

// The command line names the entry assembly, or an executable that has its name.
static bool is_in_command(const struct overview *overview, struct span name)
{
    for (struct span rest = buffer_span(&overview->command); rest.size;) {
        struct span word = span_take_until(&rest, ' ');
        word.size -= word.size && word.data[word.size - 1] == '"';
        if (span_equals(stem_of(word), name))
            return true;
    }
    return false;
}

static struct record_image image_of(struct definitions *definitions,
                                    const struct module_event *module)
{
    struct span path = event_text(&definitions->path, module->path);
    struct record_image image = {.name = stem_of(path)};
    if (module->is_emitted) {
        image.flags = IMAGE_EMITTED;
    } else if (image.name.data != path.data) { // one that was loaded from bytes has only a name
        image.flags = IMAGE_ON_DISK;
        image.path = path;
    }
    if (module->is_ready_to_run)
        image.flags |= IMAGE_READY_TO_RUN | IMAGE_PRECOMPILED;
    if (map_find(&definitions->overview->collectible, module->assembly)) {
        image.flags |= IMAGE_COLLECTIBLE;
    } else if (!definitions->has_entry && is_in_command(definitions->overview, image.name)) {
        image.flags |= IMAGE_ENTRY;
        definitions->has_entry = true;
    }
    image.pdb_path = event_text(&definitions->text, module->pdb_path);
    if (image.pdb_path.size)
        image.pdb_id = module->pdb_guid;
    definitions->out->failed |= definitions->path.failed || definitions->text.failed;
    return image;
}

void definitions_load(struct definitions *definitions, struct span payload,
                      const struct nettrace_event *event, struct record_module_load load)
{
    struct module_event module;
    if (!event_parse_module(payload, &module) ||
        (!event && map_find(&definitions->overview->loaded_modules, module.module)))
        return;
    struct record image = {.type = RECORD_IMAGE, .image = image_of(definitions, &module)};
    uint64_t flags = image.image.flags;
    uint64_t key = hash_key(module.path, hash_key(module.pdb_guid, flags));
    load.image = define(definitions, &definitions->images, key, &image, &image.image.id);
    load.id = ++definitions->module_count;
    if (event && (!(flags & IMAGE_ON_DISK) || flags & IMAGE_COLLECTIBLE))
        load.creator = definitions_stack(definitions, event);
    record_encode(&(struct record){.type = RECORD_MODULE_LOAD, .module_load = load},
                  definitions->out);

    free(map_remove(&definitions->modules, module.module));
    struct imported_module *known = malloc(sizeof *known);
    if (!known || !map_put(&definitions->modules, module.module, known)) {
        free(known);
        definitions->out->failed = true;
        return;
    }
    *known = (struct imported_module){
        {.id = load.id, .image = load.image, .creator = load.creator, .epoch = load.epoch},
        flags & IMAGE_COLLECTIBLE};
}

void definitions_unload(struct definitions *definitions, struct span payload, uint64_t time_ns)
{
    struct module_event module;
    struct imported_module *known =
        event_parse_module(payload, &module) ? map_get(&definitions->modules, module.module) : NULL;
    // The others get this event too when the process ends, though nothing is freed.
    if (!known || !known->is_collectible)
        return;
    known->unload.time_ns = time_ns;
    record_encode(&(struct record){.type = RECORD_MODULE_UNLOAD, .module_unload = known->unload},
                  definitions->out);
    free(map_remove(&definitions->modules, module.module));
}

static uint64_t define_function(struct definitions *definitions, const struct code_range *code)
{
    const struct imported_module *module = map_get(&definitions->modules, code->module);
    struct record record = {.type = RECORD_FUNCTION,
                            .function = {.image = module ? module->unload.image : 0,
                                         .token = code->token,
                                         .name = code->name}};
    uint64_t key = hash_key(code->name, hash_pair(record.function.image, code->token));
    return define(definitions, &definitions->functions, key, &record, &record.function.id);
}

uint64_t definitions_stack(struct definitions *definitions, const struct nettrace_event *event)
{
    struct buffer *frames = &definitions->frames;
    buffer_clear(frames);
    struct reader addresses = reader_of(event->stack);
    for (size_t count = 0; reader_left(&addresses) && count < STACK_MOST_FRAMES;) {
        uint64_t address = reader_unsigned(&addresses, definitions->pointer_bytes);
        // A call may be a method's last instruction, and then returns to just past its end.
        const struct code_range *code =
            overview_code_at(definitions->overview, address - 1, event->ticks);
        if (!code)
            continue;
        stack_frame_append(frames, (struct stack_frame){define_function(definitions, code),
                                                        code_range_il_offset(code, address),
                                                        code->is_later_tier});
        count++;
    }
    definitions->out->failed |= frames->failed;
    if (!frames->size)
        return 0;
    struct record record = {
        .type = RECORD_STACK,
        .stack = {.truncated = reader_left(&addresses) > 0, .frames = buffer_span(frames)}};
    return define(definitions, &definitions->stacks, hash_key(record.stack.frames, 0), &record,
                  &record.stack.id);
}
