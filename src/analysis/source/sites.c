#include "analysis/source/sites.h"

#include "analysis/common/liveness.h"
#include "analysis/common/progress.h"
#include "analysis/source/origins.h"
#include "record/checkpoint.h"

#include <stdlib.h>

// A stack's origin depends on the stacks that were used before it (see origins.h). It must not
// also depend on the order of the caller's queries, so the uses of stacks are always noted in the
// order of the records. Either the caller passes each record to sites_follow, or a second cursor
// reads the records as far as each query needs.
struct sites {
    const struct recorded_process *process;
    const struct cursor *cursor; // the caller's
    struct cursor *own_cursor;   // the second cursor; not opened if `is_following`
    bool is_following;           // the caller uses sites_follow
    uint64_t latest_creator;     // this and the next are the stacks that were noted last
    uint64_t latest_jit_stack;
    struct cursor *entry_cursor; // stays open because it owns `entry`
    struct buffer program;       // the process's command line
    const struct record_image *entry;
    struct source_frames frames;
    struct whole_stack whole;
    struct origins finder;
    struct map origins; // by stack, for each one whose use was noted; NULL until worked out
    struct map stacks;  // struct source_stack, by stack
    struct arena arena;
    bool out_of_memory;
};

#define ROW_TYPES (RECORDS_OF(RECORD_COMPILATION) | RECORDS_OF(RECORD_FREE))

struct sites *sites_open(const struct recorded_process *process, const struct cursor *cursor,
                         const struct selection *selection)
{
    struct sites *sites = calloc(1, sizeof *sites);
    if (sites) {
        sites->process = process;
        sites->cursor = cursor;
        sites->frames.selection = selection;
        sites->whole.gaps.frames = &sites->frames;
    }
    return sites;
}

void sites_close(struct sites *sites)
{
    if (!sites)
        return;
    sources_close(sites->frames.sources);
    source_frames_free(&sites->frames);
    whole_stack_free(&sites->whole);
    origins_free(&sites->finder);
    cursor_close(sites->own_cursor);
    cursor_close(sites->entry_cursor);
    map_free(&sites->origins);
    map_free(&sites->stacks);
    arena_free(&sites->arena);
    buffer_free(&sites->program);
    free(sites);
}

static struct cursor *open_cursor(const struct recorded_process *process, record_mask ignored)
{
    struct cursor *cursor = cursor_open(process->folder, CURSOR_SKIP_BODIES);
    if (cursor)
        cursor_ignore(cursor, RECORDS_OF(RECORD_BODY) | ignored);
    return cursor;
}

// The first stacks are recorded before the entry assembly is, so a separate cursor looks ahead for
// that assembly. Returns the cursor, or NULL when memory runs out.
static struct cursor *find_entry(struct sites *sites)
{
    struct cursor *cursor = open_cursor(sites->process, ROW_TYPES);
    for (struct record record; cursor && !sites->entry && cursor_poll(cursor, &record);) {
        if (record.type == RECORD_PROCESS && !sites->program.size)
            buffer_append_span(&sites->program, record.process.command);
        if (record.type == RECORD_IMAGE && (record.image.flags & IMAGE_ENTRY))
            sites->entry = cursor_image(cursor, record.image.id);
    }
    return cursor;
}

// Opens the sources at their first use. Returns false when memory runs out.
static bool prepare(struct sites *sites)
{
    if (!sites->entry_cursor)
        sites->entry_cursor = find_entry(sites);
    if (sites->entry_cursor && !sites->frames.sources)
        sites->frames.sources =
            sources_open(sites->process->folder, sites->entry, buffer_text(&sites->program));
    return sites->frames.sources != NULL;
}

// Fills in `whole`. Returns the number of frames, or 0 if the stack is unknown or memory runs out.
static size_t unpack_stack(struct sites *sites, const struct cursor *cursor, uint64_t id)
{
    const struct record_stack *stack = cursor_stack(cursor, id);
    if (!stack || !prepare(sites))
        return 0;
    bool is_unpacked = whole_stack_unpack(&sites->whole, cursor, stack);
    sites->out_of_memory |= !is_unpacked;
    return is_unpacked ? whole_stack_count(&sites->whole) : 0;
}

static const struct origin *find_origin(struct sites *sites, const struct cursor *cursor,
                                        uint64_t stack, bool is_creator)
{
    const struct origin *origin = unpack_stack(sites, cursor, stack)
                                      ? origins_find(&sites->finder, &sites->whole, is_creator)
                                      : NULL;
    sites->out_of_memory |= sites->finder.out_of_memory;
    return origin;
}

// Returns the cursor whose records are being noted.
static const struct cursor *noted_cursor(const struct sites *sites)
{
    return sites->is_following ? sites->cursor : sites->own_cursor;
}

static void note_use(struct sites *sites, uint64_t stack, bool is_creator)
{
    *(is_creator ? &sites->latest_creator : &sites->latest_jit_stack) = stack;
    if (!stack || map_find(&sites->origins, stack))
        return;
    const struct origin *origin =
        is_creator ? find_origin(sites, noted_cursor(sites), stack, true) : NULL;
    sites->out_of_memory |= !map_put(&sites->origins, stack, (void *)origin);
}

static void note_checkpoint(struct sites *sites, const struct record_checkpoint *checkpoint)
{
    struct buffer creators = {0};
    checkpoint_list_creators(checkpoint->ledger, &creators);
    sites->finder.routes.has_dropped_rows = true;
    for (struct reader ids = reader_of(buffer_span(&creators)); reader_left(&ids);)
        note_use(sites, reader_u64(&ids), true);
    sites->out_of_memory |= creators.failed;
    buffer_free(&creators);
}

// Whether the record uses only the stacks that were noted last. Nearly every record does, so this
// is the fast path.
static bool repeats_latest(const struct sites *sites, const struct record *record)
{
    if (record->type == RECORD_FREE)
        return record->free.creator == sites->latest_creator;
    const struct record_compilation *row = &record->compilation;
    return record->type == RECORD_COMPILATION && row->creator == sites->latest_creator &&
           row->jit_stack == sites->latest_jit_stack && !(row->flags & COMPILED_AGAIN);
}

static void note_record(struct sites *sites, const struct record *record)
{
    if (record->type == RECORD_CHECKPOINT)
        note_checkpoint(sites, &record->checkpoint);
    else if (record->type == RECORD_MODULE_LOAD)
        note_use(sites, record->module_load.creator, true);
    else if (record->type == RECORD_MODULE_UNLOAD)
        note_use(sites, record->module_unload.creator, true);
    else if (record->type == RECORD_FREE)
        note_use(sites, record->free.creator, true);
    if (record->type != RECORD_COMPILATION)
        return;
    const struct record_compilation *compilation = &record->compilation;
    note_use(sites, compilation->creator, true);
    note_use(sites, compilation->jit_stack, false);
    if (compilation->flags & COMPILED_AGAIN) {
        const struct record_image *image = cursor_image(noted_cursor(sites), compilation->image);
        sites->out_of_memory |= !site_routes_note_recompiled(
            &sites->finder.routes,
            source_method_key(image ? image->name : span_of(""), compilation->token));
    }
}

void sites_follow(struct sites *sites, const struct record *record)
{
    sites->is_following = true;
    if (repeats_latest(sites, record))
        return;
    // The second cursor never sees unfinished compilations, because cursor_poll holds them back.
    // Skip them here too, so that both ways give the same origins.
    if (record->type != RECORD_COMPILATION || record->compilation.status != STATUS_UNFINISHED)
        note_record(sites, record);
}

static void read_until_used(struct sites *sites, uint64_t stack)
{
    if (!sites->own_cursor)
        sites->own_cursor = open_cursor(sites->process, 0);
    sites->out_of_memory |= !sites->own_cursor;
    struct record record;
    while (!sites->out_of_memory && !map_find(&sites->origins, stack) &&
           cursor_poll(sites->own_cursor, &record))
        note_record(sites, &record);
}

const struct origin *sites_origin(struct sites *sites, uint64_t stack)
{
    const struct origin *origin = map_get(&sites->origins, stack);
    if (origin)
        return origin;
    if (!cursor_stack(sites->cursor, stack) || !prepare(sites))
        return NULL;
    if (!sites->is_following)
        read_until_used(sites, stack);
    origin = map_get(&sites->origins, stack);
    if (!origin)
        origin = find_origin(sites, sites->cursor, stack, false);
    return !sites->out_of_memory && map_put(&sites->origins, stack, (void *)origin) ? origin : NULL;
}

const struct source_stack *sites_stack(struct sites *sites, uint64_t stack)
{
    struct source_stack *result = map_get(&sites->stacks, stack);
    if (result)
        return result;
    size_t count = unpack_stack(sites, sites->cursor, stack);
    struct source_frame *frames =
        count ? arena_allocate(&sites->arena, count * sizeof *frames) : NULL;
    result = frames ? arena_allocate(&sites->arena, sizeof *result) : NULL;
    if (!result)
        return NULL;
    for (size_t i = 0; i < count; i++)
        frames[i] = whole_stack_frames(&sites->whole)[i].source;
    *result = (struct source_stack){frames, count, sites->whole.is_truncated};
    return map_put(&sites->stacks, stack, result) ? result : NULL;
}

const struct image *sites_metadata(struct sites *sites, const struct record_image *image)
{
    const struct assembly *assembly =
        prepare(sites) ? assembly_of_image(gaps_files(&sites->whole.gaps, sites->cursor), image)
                       : NULL;
    return assembly ? &assembly->image : NULL;
}

bool sites_method_origin(struct sites *sites, const struct record_image *image, uint32_t token,
                         struct span name, struct origin *origin)
{
    struct hidden_frame frame = {.module = image->name, .token = token, .name = name};
    const struct source_method *method =
        prepare(sites) ? source_frames_hidden_method(&sites->frames, &frame) : NULL;
    if (!method)
        return false;
    struct source_line line = sources_line_in(sites->frames.sources, image, token, 0);
    *origin = (struct origin){.site = {.method = method->name,
                                       .module = image->name,
                                       .file = line.file,
                                       .line = line.line,
                                       .is_mine = method->role.is_mine}};
    origin->site_key = source_frame_key(&origin->site);
    return true;
}

void sites_read_projects(struct sites *sites)
{
    if (prepare(sites))
        sources_read_projects(sites->frames.sources);
}

const char *sites_trouble(const struct sites *sites)
{
    return sites->frames.sources ? sources_trouble(sites->frames.sources) : NULL;
}

static bool store_process(const struct recorded_process *process, struct progress *progress,
                          struct error *error)
{
    struct selection everything = {0};
    struct cursor *cursor = open_cursor(process, ROW_TYPES);
    struct sites *sites = cursor ? sites_open(process, cursor, &everything) : NULL;
    // The size cap may have dropped the first records of the images that a stack's gaps need.
    struct buffer stacks = {0};
    for (struct record record; sites && cursor_poll(cursor, &record);) {
        progress_advance(progress, cursor);
        if (record.type == RECORD_STACK && !map_find(&sites->stacks, record.stack.id) &&
            map_insert(&sites->stacks, record.stack.id))
            buffer_append_u64(&stacks, record.stack.id);
    }
    for (struct reader ids = reader_of(buffer_span(&stacks)); sites && reader_left(&ids);)
        (void)unpack_stack(sites, cursor, reader_u64(&ids));
    buffer_free(&stacks);
    if (cursor)
        progress_end_process(progress, cursor);
    bool is_stored = sites ? !sites->frames.sources || sources_save(sites->frames.sources, error)
                           : error_out_of_memory(error);
    sites_close(sites);
    cursor_close(cursor);
    return is_stored;
}

bool sites_store(const struct recording *recording, struct error *error)
{
    bool is_stored = true;
    struct progress progress = {.recording = recording};
    for (size_t i = 0; i < recording->process_count; i++) {
        liveness_seal_if_ended(&recording->processes[i]);
        is_stored &= store_process(&recording->processes[i], &progress, error);
    }
    progress_end(&progress);
    return is_stored;
}
