#include "analysis/source/whole_stack.h"

#include "analysis/source/path_choice.h"
#include "metadata/framework.h"

// One way to fill a gap: its hidden frames from the innermost, and last the outer frame.
struct filling {
    struct whole_frame frames[GAP_MOST_FRAMES + 1];
    size_t count;
};

// The gap that is being filled.
struct place {
    const struct whole_frame *outer;
    const struct whole_frame *end; // of the recorded frames
    bool is_inside_site;           // no frame of the program's has come yet
};

void whole_stack_free(struct whole_stack *stack)
{
    gaps_free(&stack->gaps);
    map_free(&stack->known_sites);
    buffer_free(&stack->frames);
    buffer_free(&stack->recorded);
    buffer_free(&stack->paths);
    arena_free(&stack->arena);
}

static bool read_recorded(struct whole_stack *stack, const struct cursor *cursor,
                          const struct record_stack *record)
{
    struct source_frames *frames = stack->gaps.frames;
    struct reader reader = reader_of(record->frames);
    buffer_clear(&stack->recorded);
    stack->is_truncated = record->truncated;
    for (struct stack_frame recorded;
         reader_left(&reader) && stack_frame_next(&reader, &recorded);) {
        struct whole_frame frame = {.is_recompiled = recorded.recompiled};
        if (stack->recorded.size == STACK_MOST_FRAMES * sizeof frame) {
            stack->is_truncated = true;
            break;
        }
        if (!(frame.method = source_frames_method(frames, cursor, recorded.function)))
            return false;
        frame.source = source_frames_locate(frames, frame.method, recorded.il_offset);
        buffer_append(&stack->recorded, &frame, sizeof frame);
    }
    return !stack->recorded.failed;
}

// A guess is believed if the method that made the delegate is on the stack, or if the call came
// from the program or from the framework. Any other library may have called code of its own.
static bool is_believed(const struct gap_path *path, const struct place *place)
{
    if (!(path->flags & PATH_IS_GUESS))
        return true;
    for (const struct whole_frame *frame = place->outer; frame < place->end; frame++)
        if (frame->method->key == path->maker)
            return true;
    for (const struct whole_frame *frame = place->outer; frame < place->end; frame++) {
        const struct frame_role *role = &frame->method->role;
        if (role->is_mine)
            return true;
        if (!role->is_generated && role->generator != GENERATOR_UNKNOWN)
            return role->generator == GENERATOR_LIBRARY && assembly_is_of_framework(role->module);
    }
    return true;
}

static bool read_filling(struct whole_stack *stack, const struct gap_path *path,
                         const struct whole_frame *outer, struct filling *filling)
{
    struct source_frames *frames = stack->gaps.frames;
    for (size_t i = 0; i < path->count; i++) {
        const struct hidden_frame *hidden = &path->frames[i];
        const struct source_method *method = source_frames_hidden_method(frames, hidden);
        if (!method)
            return false;
        filling->frames[i] =
            (struct whole_frame){method,
                                 {method->name, hidden->module, hidden->file, hidden->line,
                                  hidden->il_offset, .generator = method->role.generator,
                                  .is_mine = method->role.is_mine, .is_inferred = true},
                                 .is_hidden = true};
    }
    filling->frames[path->count] = *outer;
    if (path->outer_offset != IL_OFFSET_UNKNOWN)
        filling->frames[path->count].source =
            source_frames_locate(frames, outer->method, path->outer_offset);
    filling->frames[path->count].source.is_inferred =
        path->flags & (PATH_IS_BY_POSITION | PATH_IS_PARTIAL);
    filling->frames[path->count].has_open_gap = path->flags & PATH_IS_PARTIAL;
    filling->count = path->count + 1;
    return true;
}

// The filling's frame of the program's own code with this many others inside it, or NULL.
static struct whole_frame *own_frame(struct filling *filling, size_t others)
{
    for (size_t i = 0; i < filling->count; i++)
        if (filling->frames[i].source.is_mine && !others--)
            return &filling->frames[i];
    return NULL;
}

static uint64_t key_of(const struct whole_frame *frame)
{
    return frame ? source_frame_key(&frame->source) : 0;
}

// Returns how many fillings are left.
static size_t prefer_known_site(const struct whole_stack *stack, struct filling *fillings,
                                size_t count)
{
    const struct whole_frame *outer = &fillings->frames[fillings->count - 1];
    uint64_t known = 0;
    bool differ = false;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = key_of(own_frame(&fillings[i], 0));
        differ |= key != key_of(own_frame(fillings, 0));
        if (!map_find(&stack->known_sites, hash_pair(key, outer->method->key)))
            continue;
        if (known && known != key)
            return count;
        known = key;
    }
    if (!known || !differ)
        return count;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (key_of(own_frame(&fillings[i], 0)) == known)
            fillings[kept++] = fillings[i];
    own_frame(fillings, 0)->source.is_inferred = true;
    return kept;
}

// Lists under the first filling's frame the lines that the others have in its place. False if there
// are none.
static bool list_alternatives(struct whole_stack *stack, struct filling *fillings, size_t count,
                              size_t depth)
{
    struct buffer list = {0};
    for (size_t i = 1; i < count; i++) {
        const struct whole_frame *other = own_frame(&fillings[i], depth);
        bool is_new = other != NULL;
        for (size_t earlier = 0; earlier < i; earlier++)
            is_new &= key_of(other) != key_of(own_frame(&fillings[earlier], depth));
        if (is_new)
            source_frame_append_alternative(&list, &other->source);
    }
    struct span kept = list.size ? arena_copy(&stack->arena, buffer_span(&list)) : (struct span){0};
    stack->frames.failed |= list.failed || (list.size && !kept.data);
    buffer_free(&list);
    if (!kept.data)
        return false;
    struct source_frame *frame = &own_frame(fillings, depth)->source;
    frame->alternatives = kept;
    frame->is_inferred = true;
    return true;
}

// Appends the first filling as far as the others agree with it, and then the outer frame.
static void append_agreed(struct whole_stack *stack, struct filling *fillings, size_t count)
{
    struct whole_frame *frames = fillings->frames;
    struct whole_frame *outer = &frames[fillings->count - 1];
    struct whole_frame *end = outer;
    struct whole_frame *frame = NULL;
    for (size_t depth = 0; (frame = own_frame(fillings, depth)); depth++) {
        bool is_in_all = true;
        for (size_t i = 1; i < count; i++)
            is_in_all &= own_frame(&fillings[i], depth) != NULL;
        if (list_alternatives(stack, fillings, count, depth))
            end = frame == outer ? outer : frame + 1;
        else if (!is_in_all)
            end = frame;
        else
            continue;
        outer->has_open_gap |= frame != outer;
        break;
    }
    // The outer frame's line is sure only if every path starts on it.
    for (size_t i = 1; i < count; i++)
        outer->source.is_inferred |=
            key_of(outer) != key_of(&fillings[i].frames[fillings[i].count - 1]);
    buffer_append(&stack->frames, frames, (size_t)(end - frames) * sizeof *frames);
    buffer_append(&stack->frames, outer, sizeof *outer);
}

// The runtime itself calls a static constructor or a handler for loading, so no IL leads there.
static bool is_called_by_runtime(const struct source_method *callee)
{
    struct span name = callee->function->name;
    return span_is(name_last_part(name), "cctor") ||
           span_starts_with(name, "System.Runtime.CompilerServices.InitHelpers.") ||
           span_starts_with(name, "System.Runtime.CompilerServices.StaticsHelpers.") ||
           span_starts_with(name, "System.Runtime.Loader.AssemblyLoadContext.On");
}

// Outside the site, only the program's own callers matter. Generated code is searched there only if
// it called the program, and not the state machine of an async method.
static bool is_worth_searching(const struct place *place, const struct source_method *callee)
{
    const struct frame_role *outer = &place->outer->method->role;
    return outer->is_mine || place->is_inside_site || (outer->is_generated && callee->role.is_mine);
}

// Returns how many ways were found that hold code of the program's, or start in it.
static size_t read_fillings(struct whole_stack *stack, struct span encoded,
                            const struct place *place)
{
    buffer_clear(&stack->paths);
    struct reader reader = reader_of(encoded);
    struct gap_path path;
    struct filling filling;
    for (size_t i = 0; i < GAP_MOST_PATHS && gap_path_next(&reader, &path); i++) {
        if (!is_believed(&path, place) || !read_filling(stack, &path, place->outer, &filling))
            continue;
        // If other code alone explains the gap, the program's has no part in it.
        if (!own_frame(&filling, 0))
            return 0;
        buffer_append(&stack->paths, &filling, sizeof filling);
    }
    stack->frames.failed |= stack->paths.failed;
    return stack->paths.size / sizeof filling;
}

static void append_gap(struct whole_stack *stack, const struct cursor *cursor,
                       const struct place *place)
{
    struct whole_frame outer = *place->outer;
    const struct source_method *callee = place->outer[-1].method;
    const struct gap gap = {outer.method->function, callee->function, outer.method->image,
                            callee->image, outer.is_recompiled};
    bool is_described = gap.outer && gap.callee && gap.outer->flags & FUNCTION_DESCRIBED;
    size_t count = 0;
    outer.has_open_gap = !is_described;
    if (is_described && is_worth_searching(place, callee) && !is_called_by_runtime(callee) &&
        !gap_is_plainly_empty(&gap, outer.source.is_mine)) {
        count = read_fillings(stack, gaps_paths(&stack->gaps, cursor, &gap), place);
        outer.has_open_gap = !count;
        // Even a method's first code is optimised if it calls what its IL does not.
        bool is_optimised = outer.is_recompiled || gap.outer->flags & FUNCTION_PRECOMPILED ||
                            this_call_of(gap.outer->mentions).token;
        outer.source.is_inferred = outer.has_open_gap && outer.source.is_mine && is_optimised;
    }
    struct filling *fillings = (struct filling *)stack->paths.data;
    if (count && place->is_inside_site)
        count = prefer_known_site(stack, fillings, count);
    if (count)
        append_agreed(stack, fillings, count);
    else
        buffer_append(&stack->frames, &outer, sizeof outer);
}

bool whole_stack_unpack(struct whole_stack *stack, const struct cursor *cursor,
                        const struct record_stack *record)
{
    buffer_clear(&stack->frames);
    if (!read_recorded(stack, cursor, record))
        return false;
    const struct whole_frame *first = (const struct whole_frame *)stack->recorded.data;
    size_t count = stack->recorded.size / sizeof *first;
    bool is_inside_site = true;
    for (size_t i = 0, checked = 0; i < count && !stack->frames.failed; i++) {
        if (i)
            append_gap(stack, cursor, &(struct place){first + i, first + count, is_inside_site});
        else
            buffer_append(&stack->frames, first, sizeof *first);
        for (; checked < whole_stack_count(stack); checked++)
            is_inside_site &= !whole_stack_frames(stack)[checked].source.is_mine;
    }
    return !stack->frames.failed;
}
