#include "analysis/source/source_frames.h"

#include "analysis/source/source_name.h"
#include "base/glob.h"
#include "base/hash.h"

void source_frames_free(struct source_frames *frames)
{
    map_free(&frames->methods);
    arena_free(&frames->arena);
}

uint64_t source_method_key(const struct record_image *image, uint64_t token)
{
    return hash_key(image ? image->name : span_of(""), token);
}

static bool is_mine(struct source_frames *frames, const struct record_image *image)
{
    for (size_t i = 0; i < frames->selection->mine_count; i++)
        if (glob_matches(span_of(frames->selection->mine[i]), image->name, 0))
            return true;
    return (image->flags & IMAGE_ENTRY) || sources_is_project(frames->sources, image->name);
}

static bool describe(struct source_frames *frames, const struct cursor *cursor,
                     struct source_method *method)
{
    const struct record_function *function = method->function;
    const struct record_image *image = cursor_image(cursor, function->image);
    method->image = image;
    method->name = function->name;
    method->role.module = image ? image->name : span_of("");
    method->role.is_generated = !function->token || (image && (image->flags & IMAGE_EMITTED));
    method->key =
        function->token ? source_method_key(image, function->token) : hash_key(function->name, 0);
    // The module and the name of generated code say nothing about its role: a dynamic method may be
    // hosted in any module, and have any text as its name.
    if (method->role.is_generated)
        return true;
    method->role.is_mine = image && is_mine(frames, image);
    method->role.generator = generator_of_method(method->role.module, function->name);

    struct buffer name = {0};
    source_name_append(&name, function->name);
    method->name = name.failed ? (struct span){0} : arena_copy(&frames->arena, buffer_span(&name));
    buffer_free(&name);
    return method->name.data != NULL;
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
        .is_mine = method->role.is_mine,
    };
}
