#include "analysis/source/gaps.h"

#include "analysis/source/gap_paths.h"
#include "analysis/source/path_choice.h"
#include "metadata/names.h"

_Static_assert((int)GAP_MOST_FRAMES >= PATH_MOST_STEPS, "A stored path has room for every step.");

void gaps_free(struct gaps *gaps)
{
    call_graph_free(&gaps->graph);
    map_free(&gaps->searched);
}

static bool is_mine(void *frames, const struct record_image *image)
{
    return source_frames_is_mine(frames, image->name, image->flags & IMAGE_ENTRY);
}

static struct hidden_frame describe(struct gaps *gaps, struct path_step step, struct arena *names)
{
    const struct assembly *assembly = step.method->assembly;
    struct buffer name = {0};
    (void)name_method(&(struct naming){.scope = &assembly->image.scope}, step.method->token, &name,
                      NULL);
    struct source_line line = sources_line_in(gaps->frames->sources, assembly->record,
                                              step.method->token, step.call->offset);
    struct hidden_frame frame = {
        .module = assembly->record->name,
        .name = arena_copy(names, buffer_span(&name)),
        .token = step.method->token,
        .il_offset = step.call->offset,
        .file = line.file,
        .line = line.line,
    };
    frame.name.size = frame.name.data ? frame.name.size : 0;
    buffer_free(&name);
    return frame;
}

// Paths that pass the same lines of the program's are alike, and one of them is enough.
static uint64_t hash_own_lines(struct gaps *gaps, const struct call_path *path)
{
    uint64_t hash = 1;
    for (const struct path_step *step = path->steps; step < path->steps + path->count; step++) {
        const struct graph_method *method = step->method;
        if (!method->assembly->is_mine)
            continue;
        uint64_t line = sources_line_in(gaps->frames->sources, method->assembly->record,
                                        method->token, step->call->offset)
                            .line;
        hash = hash_pair(hash_pair(hash, (uintptr_t)method), line ? line : step->call->offset);
    }
    return hash;
}

static void encode(struct gaps *gaps, const struct gap *gap, const struct call_path *found,
                   struct buffer *out)
{
    size_t first = gap_starts_in_generated_code(gap) ? 0 : 1;
    const struct graph_method *maker = found->guess ? found->guess->maker : NULL;
    struct gap_path path = {
        .outer_offset = first ? found->steps[0].call->offset : IL_OFFSET_UNKNOWN,
        .flags = (found->guess ? PATH_IS_GUESS : 0U) |
                 (found->is_by_position ? PATH_IS_BY_POSITION : 0U) |
                 (found->is_partial ? PATH_IS_PARTIAL : 0U),
        .maker = maker ? source_method_key(maker->assembly->record->name, maker->token) : 0,
    };
    struct arena names = {0};
    for (size_t i = found->count; i > first; i--)
        path.frames[path.count++] = describe(gaps, found->steps[i - 1], &names);
    gap_path_append(out, &path);
    arena_free(&names);
}

struct assembly_files *gaps_files(struct gaps *gaps, const struct cursor *cursor)
{
    struct assembly_files *files = &gaps->graph.files;
    files->cursor = cursor;
    files->bundle = sources_bundle(gaps->frames->sources);
    files->is_mine = is_mine;
    files->context = gaps->frames;
    return files;
}

static void search(struct gaps *gaps, const struct cursor *cursor, const struct gap *gap)
{
    (void)gaps_files(gaps, cursor);
    struct buffer found = {0};
    struct buffer encoded = {0};
    gap_search(&gaps->graph, gap, &found);
    const struct call_path *paths = (const struct call_path *)found.data;
    struct map kept = {0};
    for (size_t i = 0; i < paths_count(&found) && kept.count < GAP_MOST_PATHS; i++) {
        uint64_t lines = hash_own_lines(gaps, &paths[i]);
        if (!map_find(&kept, lines) && map_insert(&kept, lines))
            encode(gaps, gap, &paths[i], &encoded);
    }
    map_free(&kept);
    // Without the program's files, finding nothing proves nothing.
    bool is_telling = encoded.size || call_graph_own_assemblies(&gaps->graph).size;
    if (is_telling && !encoded.failed)
        sources_add_gap(gaps->frames->sources, &(struct record_gap){gap->outer->id, gap->callee->id,
                                                                    buffer_span(&encoded)});
    buffer_free(&found);
    buffer_free(&encoded);
}

struct span gaps_paths(struct gaps *gaps, const struct cursor *cursor, const struct gap *gap)
{
    struct sources *sources = gaps->frames->sources;
    uint64_t key = hash_pair(gap->outer->id, gap->callee->id);
    const struct span *known = sources_gap(sources, gap->outer->id, gap->callee->id);
    // The stored answers were found without --mine, which changes what is searched.
    if ((!known || gaps->frames->selection->mine_count) && !map_find(&gaps->searched, key) &&
        map_insert(&gaps->searched, key)) {
        search(gaps, cursor, gap);
        known = sources_gap(sources, gap->outer->id, gap->callee->id);
    }
    return known ? *known : (struct span){0};
}
