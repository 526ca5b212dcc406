// Symbols for Linux perf. Its map has no times, so each address goes to its latest owner.
#include "base/text.h"
#include "export/stack_costs.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

enum {
    MOST_PIDS_LISTED = 20
};

struct symbol {
    uint64_t start;
    uint64_t end;
    char name[];
};

struct perfmap {
    void *symbols; // a tsearch tree, in which no two overlap
    uint64_t replaced;
    struct buffer name; // scratch
};

// Symbols that overlap compare as equal, so a search finds the older symbol that a new one
// replaces.
static int compare(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;
    return (a->start >= b->end) - (a->end <= b->start);
}

static void name_code(const struct event *event, struct buffer *out)
{
    const struct record_compilation *compilation = &event->record->compilation;
    bool is_emitted = event->image && (event->image->flags & IMAGE_EMITTED);
    bool is_generated =
        compilation->kind == KIND_DYNAMIC || (compilation->kind == KIND_METHOD && is_emitted);
    const struct origin *origin =
        is_generated ? sites_origin(event->sites, compilation->creator) : NULL;
    const struct source_frame own = {.method = compilation->name};
    stack_costs_name_frame(origin ? &origin->site : &own, out);
    // Without a line, a site would read like the site's own method.
    if (is_generated && !(origin && origin->site.line))
        buffer_append_text(out, " (generated)");
}

static enum reduction take(void *state, const struct event *event)
{
    struct perfmap *map = state;
    const struct record_compilation *compilation = &event->record->compilation;
    uint64_t end = compilation->address + compilation->code_bytes;
    if (!compilation->address || end <= compilation->address)
        return REDUCE_MORE;
    buffer_clear(&map->name);
    name_code(event, &map->name);
    struct buffer safe = {0};
    text_append_safe(&safe, buffer_span(&map->name));
    buffer_append_u8(&safe, 0);
    struct symbol *symbol =
        safe.failed || map->name.failed ? NULL : malloc(sizeof *symbol + safe.size);
    if (symbol) {
        *symbol = (struct symbol){compilation->address, end};
        memcpy(symbol->name, safe.data, safe.size);
    }
    buffer_free(&safe);

    for (struct symbol **found; symbol && (found = tsearch(symbol, &map->symbols, compare));) {
        struct symbol *older = *found;
        if (older == symbol)
            return REDUCE_MORE;
        (void)tdelete(older, &map->symbols, compare);
        free(older);
        map->replaced++;
    }
    free(symbol);
    return REDUCE_OUT_OF_MEMORY;
}

static void write_symbol(const void *node, VISIT visit, void *state)
{
    struct export_job *job = state;
    const struct symbol *symbol = *(struct symbol *const *)node;
    if ((visit != postorder && visit != leaf) || job->output->failure)
        return;
    buffer_printf(&job->output->pending, "%" PRIx64 " %" PRIx64 " %s\n", symbol->start,
                  symbol->end - symbol->start, symbol->name);
    (void)export_row_done(job);
}

static bool check_one_process(const struct export_job *job, struct error *error)
{
    const struct recording *recording = job->view.recording;
    struct buffer pids = {0};
    const char *folder = NULL;
    size_t count = 0;
    for (size_t i = 0; i < recording->process_count; i++) {
        const struct recorded_process *process = &recording->processes[i];
        if (!selection_has_pid(&job->view.selection, process->pid))
            continue;
        folder = process->folder;
        if (++count <= MOST_PIDS_LISTED)
            buffer_printf(&pids, "%s%" PRIu64, count > 1 ? ", " : "", process->pid);
    }
    if (count > 1 && job->view.selection.pid)
        (void)error_set(error,
                        "a perf map is for one process, and %zu had the id %" PRIu64 ".\n"
                        "In place of the recording, give the folder of one, such as '%s'.",
                        count, job->view.selection.pid, folder);
    else if (count > 1)
        (void)error_set(error,
                        "a perf map is for one process, and '%s' holds %zu.\n"
                        "Give --pid one of: %s%s.",
                        recording->path, count, buffer_text(&pids),
                        count > MOST_PIDS_LISTED ? " and more" : "");
    buffer_free(&pids);
    return count <= 1;
}

static bool write_perfmap(struct export_job *job, struct error *error)
{
    struct perfmap map = {0};
    const struct reducer reducer = {&map, RECORDS_OF(RECORD_COMPILATION), take, NULL};
    const struct pass pass = view_pass(&job->view, &reducer, 1, CURSOR_SKIP_BODIES);
    bool done = check_one_process(job, error) && view_read_first(&job->view, &pass, error);
    if (done)
        twalk_r(map.symbols, write_symbol, job);
    if (map.replaced)
        survey_warn(&job->view.survey,
                    "The map leaves out %" PRIu64 " freed method%s whose addresses were used "
                    "again, so perf gives their samples to the later code. For the map of an "
                    "earlier moment, add --until.",
                    map.replaced, map.replaced == 1 ? "" : "s");
    tdestroy(map.symbols, free);
    buffer_free(&map.name);
    return done;
}

const struct export_format export_perfmap = {
    .name = "perfmap",
    .summary = "symbols for Linux perf, with generated methods named by site",
    .row_noun = "symbol",
    .write = write_perfmap,
};
