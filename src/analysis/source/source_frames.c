#include "analysis/source/source_frames.h"

#include "analysis/source/source_name.h"
#include "base/glob.h"
#include "base/hash.h"

void source_frames_free(struct source_frames *frames)
{
    map_free(&frames->methods);
    map_free(&frames->hidden_methods);
    arena_free(&frames->arena);
}

uint64_t source_method_key(struct span module, uint64_t token)
{
    return hash_key(module, token);
}

bool source_frames_is_mine(struct source_frames *frames, struct span module, bool is_entry)
{
    for (size_t i = 0; i < frames->selection->mine_count; i++)
        if (glob_matches(span_of(frames->selection->mine[i]), module, 0))
            return true;
    return is_entry || sources_is_project(frames->sources, module);
}

// For a method that has metadata in a finished assembly. `name` is the compiled one.
static bool name_and_judge(struct source_frames *frames, struct source_method *method,
                           struct span name, bool is_entry)
{
    method->role.is_mine = source_frames_is_mine(frames, method->role.module, is_entry);
    method->role.generator = generator_of_method(method->role.module, name);
    struct buffer plain = {0};
    source_name_append(&plain, name);
    method->name =
        plain.failed ? (struct span){0} : arena_copy(&frames->arena, buffer_span(&plain));
    buffer_free(&plain);
    return method->name.data != NULL;
}

static bool describe(struct source_frames *frames, const struct cursor *cursor,
                     struct source_method *method)
{
    const struct record_function *function = method->function;
    const struct record_image *image = cursor_image(cursor, function->image);
    method->image = image;
    method->name = function->name;
    method->role.module = image ? image->name : span_of("");
    method->role.is_emitted = function->token && image && (image->flags & IMAGE_EMITTED);
    method->role.is_generated = !function->token || method->role.is_emitted;
    method->key = function->token ? source_method_key(method->role.module, function->token)
                                  : hash_key(function->name, 0);
    // The module and the name of generated code say nothing about its role: a dynamic method may be
    // hosted in any module, and have any text as its name.
    if (method->role.is_generated)
        return true;
    bool is_named =
        name_and_judge(frames, method, function->name, image && image->flags & IMAGE_ENTRY);
    method->role.is_mine &= image != NULL;
    return is_named;
}

const struct source_method *source_frames_hidden_method(struct source_frames *frames,
                                                        const struct hidden_frame *hidden)
{
    uint64_t key = source_method_key(hidden->module, hidden->token);
    struct source_method *method = map_get(&frames->hidden_methods, key);
    if (method || !(method = arena_allocate(&frames->arena, sizeof *method)))
        return method;
    *method = (struct source_method){.key = key, .role.module = hidden->module};
    return name_and_judge(frames, method, hidden->name, false) &&
                   map_put(&frames->hidden_methods, key, method)
               ? method
               : NULL;
}

const struct source_method *source_frames_method(struct source_frames *frames,
                                                 const struct cursor *cursor, uint64_t function)
{
    static const struct source_method lost = {
        .name = {(const uint8_t *)"?", 1},
        .role.module = {(const uint8_t *)"", 0},
    };
    struct source_method *method = map_get(&frames->methods, function);
    if (method)
        return method;
    const struct record_function *record = cursor_function(cursor, function);
    if (!record)
        return &lost;
    method = arena_allocate(&frames->arena, sizeof *method);
    if (!method)
        return NULL;
    method->function = record;
    return describe(frames, cursor, method) && map_put(&frames->methods, function, method) ? method
                                                                                           : NULL;
}

struct source_frame source_frames_locate(struct source_frames *frames,
                                         const struct source_method *method, uint32_t il_offset)
{
    struct source_line line =
        sources_line(frames->sources, method->function, method->image, il_offset);
    return (struct source_frame){
        .method = method->name,
        .module = method->role.module,
        .file = line.file,
        .line = line.line,
        .il_offset = il_offset,
        .generator = method->role.generator,
        .is_generated = method->role.is_generated,
        .is_mine = method->role.is_mine,
    };
}
