#include "analysis/report/diff_side.h"

#include "analysis/figures/assemblies.h"
#include "analysis/findings/failures.h"
#include "base/hash.h"

#include <inttypes.h>

const char *const measure_words[MEASURE_COUNT] = {
    [MEASURE_COMPILATIONS] = "compilations", [MEASURE_DYNAMIC] = "dynamic",
    [MEASURE_CODE_BYTES] = "code-bytes",     [MEASURE_JIT_TIME] = "jit-time",
    [MEASURE_ASSEMBLIES] = "assemblies",     [MEASURE_MEMORY] = "memory",
};

// Later tiers and lost races are left out, because timing decides whether a method gets hot before
// the process ends, and which thread wins a race.
static bool is_repeatable(const struct record_compilation *compilation,
                          const struct record_image *image)
{
    // Precompiled code may have inlined a P/Invoke that a later tier of the same method calls.
    if (compilation->flags & COMPILED_THUNK && image && image->flags & IMAGE_READY_TO_RUN)
        return false;
    // Reflection emits an invoke stub on the second call of a member, unless a collection has
    // emptied its cache in between.
    if (compilation->kind == KIND_DYNAMIC && span_starts_with(compilation->name, "InvokeStub_"))
        return false;
    return compilation->origin == ORIGIN_PROGRAM && compilation->tier != TIER_1_OSR &&
           !(compilation->flags & (COMPILED_AGAIN | COMPILED_IN_BACKGROUND | COMPILED_IN_VAIN));
}

static uint64_t key_of(const struct origin *origin)
{
    if (!origin)
        return 1;
    uint64_t key = hash_key(origin->site.method, 0);
    return hash_key(origin->generator_name, hash_key(origin->site.module, key)) | 2;
}

static bool keep(struct diff_side *side, struct span *text)
{
    *text = arena_copy(&side->arena, text->size ? *text : span_of(""));
    return text->data != NULL;
}

// Finds the site, or adds it. `origin` is NULL for an unknown creator. NULL when memory runs out.
static struct diff_site *site_of(struct diff_side *side, const struct origin *origin)
{
    uint64_t key = key_of(origin);
    struct diff_site *site = map_get(&side->sites, key);
    if (!site &&
        !((site = arena_allocate(&side->arena, sizeof *site)) && map_put(&side->sites, key, site)))
        return NULL;
    struct source_frame *frame = &site->origin.site;
    // The lowest line is kept. Line 0 means unknown, and subtracting 1 makes it the highest.
    if (!origin || (site->has_site && origin->site.line - 1 >= frame->line - 1))
        return site;
    site->has_site = true;
    site->origin = *origin;
    site->origin.caller_count = 0;
    site->origin.call = (struct span){0};
    bool kept = source_frame_keep(frame, &side->arena) && keep(side, &site->origin.generator_name);
    return kept ? site : NULL;
}

// How often a test framework repeats itself depends on its threads.
static bool is_own(const struct origin *origin)
{
    return origin && origin->site.is_mine;
}

static bool add_compilation(struct diff_side *side, const struct event *event)
{
    const struct record_compilation *compilation = &event->record->compilation;
    struct cost cost = cost_of(compilation);
    if (!is_repeatable(compilation, event->image)) {
        cost_add(&side->left_out, cost);
        return true;
    }
    side->totals[MEASURE_COMPILATIONS]++;
    side->totals[MEASURE_DYNAMIC] += compilation->kind == KIND_DYNAMIC;
    side->totals[MEASURE_CODE_BYTES] += cost.code_bytes;
    side->totals[MEASURE_JIT_TIME] += cost.jit_ns;
    if (!assemblies_charge(&side->assemblies, event->image, compilation->kind, cost))
        return false;
    // An IL stub gets no site, because it is made for whichever caller happens to come first.
    if (compilation->kind == KIND_STUB ||
        (compilation->kind == KIND_METHOD && !compilation->creator))
        return true;
    const struct origin *origin = sites_origin(event->sites, compilation->creator);
    struct diff_site *site = site_of(side, origin);
    if (!site)
        return false;
    cost_add(&site->cost, cost);
    return !is_own(origin) || compilation->kind != KIND_DYNAMIC || !compilation->body ||
           repeats_add(&side->bodies, event->process->ordinal, key_of(origin), compilation->body);
}

static bool add_module(struct diff_side *side, const struct event *event)
{
    const struct record_image *image = event->image;
    uint64_t creator = event->record->module_load.creator;
    side->totals[MEASURE_ASSEMBLIES]++;
    if (!creator || (image && image_is_anonymous_host(image)))
        return true;
    const struct origin *origin = sites_origin(event->sites, creator);
    if (!site_of(side, origin))
        return false;
    return !is_own(origin) || !image || image->flags & IMAGE_COLLECTIBLE ||
           repeats_add(&side->permanent_assemblies, event->process->ordinal, key_of(origin),
                       hash_key(origin->generator_name, 0));
}

static enum reduction take(void *state, const struct event *event)
{
    struct diff_side *side = state;
    const struct record *record = event->record;
    bool taken = true;
    if (record->type == RECORD_COMPILATION)
        taken = add_compilation(side, event);
    else if (record->type == RECORD_MODULE_LOAD)
        taken = add_module(side, event);
    else if (record->type == RECORD_MODULE_UNLOAD)
        side->totals[MEASURE_ASSEMBLIES] -= side->totals[MEASURE_ASSEMBLIES] > 0;
    else if (record->memory.resident_bytes > side->peak_bytes)
        side->peak_bytes = record->memory.resident_bytes;
    return taken ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
}

static enum reduction end_process(void *state, UNUSED const struct event *event)
{
    struct diff_side *side = state;
    side->totals[MEASURE_MEMORY] += side->peak_bytes;
    side->peak_bytes = 0;
    return REDUCE_MORE;
}

// Findings about a whole process or an ordinary method are left out, since they generate nothing.
static bool add_findings(struct diff_side *side)
{
    findings_sort(&side->findings);
    for (size_t i = findings_row_count(&side->findings); i-- > 0;) {
        const struct site_row *row = findings_row(&side->findings, i);
        struct diff_site *site = row->has_site ? map_get(&side->sites, key_of(&row->origin)) : NULL;
        if (site)
            site->costliest = row;
    }
    size_t position = 0;
    for (const struct site_row *row = NULL; (row = findings_next(&side->findings, &position));) {
        if (site_row_is(row, FINDING_OF_PROCESS) || row->is_of_plain_method)
            continue;
        struct diff_site *site = site_of(side, row->has_site ? &row->origin : NULL);
        if (!site)
            return false;
        for (size_t kind = 0; kind < FINDING_KINDS; kind++)
            if ((row->kinds & KIND_BIT(kind)) && !site->findings[kind])
                site->findings[kind] = row;
    }
    return true;
}

// Rows that the size cap dropped count as a gap, because a checkpoint does not tell which of its
// compilations were repeatable.
static void note_gaps(struct diff_side *side)
{
    struct survey *survey = &side->survey;
    if (survey->detail_from_ns || survey->dropped_processes)
        survey_warn(survey,
                    "The size cap dropped %" PRIu64 " compilations and %" PRIu64
                    " whole processes, which the figures leave out. Record with a larger "
                    "--max-size.",
                    survey->dropped_compilations, survey->dropped_processes);
    for (const struct warning *warning = survey->warnings; warning; warning = warning->next)
        side->has_gaps |= !warning->is_aside;
    // Some gaps have no warning of their own, such as records that stop without an end.
    if (survey->gap && !side->has_gaps) {
        survey_warn(survey, "%s", survey->gap);
        side->has_gaps = true;
    }
}

bool diff_side_read(struct diff_side *side, const char *path, const struct selection *selection,
                    struct error *error)
{
    *side = (struct diff_side){.path = path, .findings.selection = *selection};
    struct recording recording;
    if (!recording_open(&recording, path, error))
        return false;
    const struct reducer reducers[] = {
        findings_reducer(&side->findings, &side->survey),
        {side,
         RECORDS_OF(RECORD_COMPILATION) | RECORDS_OF(RECORD_MODULE_LOAD) |
             RECORDS_OF(RECORD_MODULE_UNLOAD) | RECORDS_OF(RECORD_MEMORY),
         take, end_process},
    };
    const struct pass pass = {
        .recording = &recording,
        .selection = *selection,
        .reducers = reducers,
        .reducer_count = COUNT_OF(reducers),
    };
    bool read = selection_narrow(selection, &recording, error) &&
                pass_run(&pass, &side->survey, error) &&
                survey_check(&side->survey, &recording, selection, error) &&
                failures_explain(&side->findings, &recording, error);
    recording_close(&recording);
    if (!read)
        return false;
    note_gaps(side);
    return (add_findings(side) && !side->survey.out_of_memory) || error_out_of_memory(error);
}

void diff_side_free(struct diff_side *side)
{
    survey_free(&side->survey);
    findings_free(&side->findings);
    cost_table_free(&side->assemblies);
    map_free(&side->sites);
    repeats_free(&side->bodies);
    repeats_free(&side->permanent_assemblies);
    arena_free(&side->arena);
}
