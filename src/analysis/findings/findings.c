#include "analysis/findings/findings.h"

#include "record/checkpoint.h"

#include <stdlib.h>

enum {
    IDS_PER_RUN = 64
};

struct place {
    struct site_row *row;
};

// The scratch maps for summing one process's creators into the rows of their sites.
struct merging {
    struct map by_site;
    struct map by_creator; // the key is the creator plus one, since 0 is no key
    struct map heaviest;   // by site: how much its most productive creator made
};

static bool mark_selected(struct findings *findings, uint64_t id)
{
    struct map_slot *run = map_insert(&findings->selected, id / IDS_PER_RUN + 1);
    if (run)
        run->number |= UINT64_C(1) << id % IDS_PER_RUN;
    return run != NULL;
}

static bool take_selected(struct findings *findings, uint64_t id)
{
    struct map_slot *run = map_find(&findings->selected, id / IDS_PER_RUN + 1);
    uint64_t bit = UINT64_C(1) << id % IDS_PER_RUN;
    if (!run || !(run->number & bit))
        return false;
    if (!(run->number &= ~bit))
        (void)map_remove(&findings->selected, run->key);
    return true;
}

// A checkpoint stands in for dropped records. It holds the ledger but neither pages nor copies, so
// those start again from nothing.
static bool adopt(struct findings *findings, const struct record_checkpoint *checkpoint)
{
    findings->dropped_up_to = checkpoint->highest_id;
    pages_free(&findings->pages);
    copies_free(&findings->copies);
    return checkpoint_load_ledger(&findings->ledger, checkpoint->ledger);
}

static bool is_of_dropped_row(const struct findings *findings, const struct record *record)
{
    if (record->type == RECORD_FREE)
        return record->free.compilation <= findings->dropped_up_to;
    return record->type == RECORD_COMPILATION && record->compilation.id <= findings->dropped_up_to;
}

// Most records are about dynamic methods. They say nothing about copies of modules or about the
// start, so the caller skips both for speed.
static bool is_of_dynamic_method(const struct record *record)
{
    return record->type == RECORD_FREE ||
           (record->type == RECORD_COMPILATION && record->compilation.kind == KIND_DYNAMIC &&
            record->compilation.origin != ORIGIN_EARLIER);
}

static enum reduction take(void *state, const struct event *event)
{
    struct findings *findings = state;
    const struct record *record = event->record;
    if (record->type == RECORD_CHECKPOINT && !adopt(findings, &record->checkpoint))
        return REDUCE_OUT_OF_MEMORY;
    if (!findings->pages.size_bits)
        pages_set_size(&findings->pages, findings->survey->last_process->page_bytes);
    bool lacks_start = findings->selection.since_ns > event->process->offset_ns;
    if (lacks_start && record->type == RECORD_FREE &&
        !take_selected(findings, record->free.compilation))
        return REDUCE_MORE;
    if (lacks_start && record->type == RECORD_COMPILATION &&
        record->compilation.kind == KIND_DYNAMIC &&
        !mark_selected(findings, record->compilation.id))
        return REDUCE_OUT_OF_MEMORY;
    bool taken = ledger_apply(&findings->ledger, record, event->image) &&
                 (is_of_dropped_row(findings, record) ||
                  pages_apply(&findings->pages, record, &findings->ledger.clock));
    if (taken && !is_of_dynamic_method(record))
        taken = copies_apply(&findings->copies, record, event->image) &&
                (lacks_start || startup_apply(&findings->startup, event));
    return taken ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
}

static struct site_row *add_row(struct findings *findings, const struct recorded_process *process)
{
    struct site_row *row = arena_allocate(&findings->arena, sizeof *row);
    if (!row)
        return NULL;
    row->process = *process;
    row->process.folder = NULL;
    row->dropped_up_to = findings->dropped_up_to;
    buffer_append(&findings->rows, &(struct place){row}, sizeof(struct place));
    return findings->rows.failed ? NULL : row;
}

// Copies the text into the arena, so that it outlasts the process being read.
static bool keep(struct findings *findings, struct span *text)
{
    *text = arena_copy(&findings->arena, text->size ? *text : span_of(""));
    return text->data != NULL;
}

static bool add_creator(struct findings *findings, struct merging *merging,
                        const struct event *event, const struct ledger_entry *entry)
{
    const struct origin *origin = sites_origin(event->sites, entry->creator);
    uint64_t key = site_key_of(origin);
    struct site_row *row = map_get(&merging->by_site, key);
    if (!row &&
        !((row = add_row(findings, event->process)) && map_put(&merging->by_site, key, row)))
        return false;
    struct map_slot *heaviest = map_insert(&merging->heaviest, key);
    if (!heaviest)
        return false;
    const struct creator_stats *stats = entry->stats;
    uint64_t weight = stats->compilations + stats->modules.made;
    if (origin && weight >= heaviest->number) {
        heaviest->number = weight;
        row->has_site = true;
        row->origin = *origin;
    }
    if (stats->example > row->newest_example)
        row->newest_example = stats->example;
    creator_stats_merge(&row->stats, stats);
    return map_put(&merging->by_creator, entry->creator + 1, row);
}

static void add_pinned_pages(const struct findings *findings, const struct merging *merging)
{
    struct pinned_page page = {0};
    while (pages_next_pinned(&findings->pages, &findings->ledger.clock, &page)) {
        struct site_row *row = map_get(&merging->by_creator, page.creator + 1);
        if (!row)
            continue;
        row->pinning.pages += page.pinning.pages;
        row->pinning.survivors += page.pinning.survivors;
        row->pinning.live_bytes += page.pinning.live_bytes;
        row->pinning.freed += page.pinning.freed;
    }
}

static void conclude(struct findings *findings, struct site_row *row)
{
    site_row_judge(row);
    findings->kinds |= row->kinds;
}

static bool judge_site(struct findings *findings, struct site_row *row)
{
    const struct creator_stats *stats = &row->stats;
    row->verdict = verdict_of(stats, &findings->ledger.clock);
    row->collections = findings->ledger.clock.ended_epoch;
    row->page_bytes = pages_page_bytes(&findings->pages);
    conclude(findings, row);

    struct source_frame *site = &row->origin.site;
    bool kept = keep(findings, &site->method) && keep(findings, &site->module) &&
                keep(findings, &site->file) && keep(findings, &row->origin.generator_name);
    if (row->verdict.subject != SUBJECT_STRAGGLER)
        return kept;
    row->straggler = copies_marks(&findings->copies, stats->oldest_live_module);
    for (size_t i = 0; i < COUNT_OF(row->straggler.methods); i++)
        kept = kept && keep(findings, &row->straggler.methods[i]);
    return kept && keep(findings, &row->straggler.context);
}

static bool judge_sites(struct findings *findings, const struct event *event)
{
    uint64_t until_ns = findings->selection.until_ns;
    uint64_t now_ns = until_ns && until_ns < event->time_ns ? until_ns : event->time_ns;
    uint64_t start_ns = event->process->offset_ns;
    ledger_settle(&findings->ledger, now_ns > start_ns ? now_ns - start_ns : 0);

    size_t first = findings_row_count(findings);
    struct merging merging = {0};
    bool done = true;
    for (struct ledger_entry entry = {0}; done && ledger_next(&findings->ledger, &entry);)
        done = add_creator(findings, &merging, event, &entry);
    add_pinned_pages(findings, &merging);
    for (size_t i = first; done && i < findings_row_count(findings); i++)
        done = judge_site(findings, findings_row(findings, i));
    map_free(&merging.by_site);
    map_free(&merging.by_creator);
    map_free(&merging.heaviest);
    return done;
}

static bool judge_start(struct findings *findings, const struct recorded_process *process)
{
    struct slow_start slow;
    if (!startup_judge(&findings->startup, &slow))
        return true;
    for (size_t i = 0; i < slow.assembly_count; i++)
        if (!keep(findings, &slow.assemblies[i].name))
            return false;
    struct site_row *row = add_row(findings, process);
    if (!row)
        return false;
    row->slow_start = slow;
    row->verdict.kind = FINDING_NONE;
    row->stats.compilations = slow.cost.compilations;
    row->stats.jit_ns = slow.cost.blocking_ns;
    row->stats.code_bytes = slow.cost.code_bytes;
    conclude(findings, row);
    return true;
}

static void forget_process(struct findings *findings)
{
    ledger_free(&findings->ledger);
    pages_free(&findings->pages);
    copies_free(&findings->copies);
    startup_free(&findings->startup);
    map_free(&findings->selected);
    findings->dropped_up_to = 0;
}

static enum reduction end_process(void *state, const struct event *event)
{
    bool done = judge_sites(state, event) && judge_start(state, event->process);
    forget_process(state);
    return done ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
}

struct reducer findings_reducer(struct findings *findings, const struct survey *survey)
{
    findings->survey = survey;
    record_mask types = RECORDS_OF(RECORD_COMPILATION) | RECORDS_OF(RECORD_FREE) |
                        RECORDS_OF(RECORD_MODULE_LOAD) | RECORDS_OF(RECORD_MODULE_UNLOAD) |
                        RECORDS_OF(RECORD_COLLECTED) | RECORDS_OF(RECORD_CHECKPOINT);
    return (struct reducer){findings, types, take, end_process};
}

void findings_free(struct findings *findings)
{
    forget_process(findings);
    buffer_free(&findings->rows);
    arena_free(&findings->arena);
}

bool findings_review(struct findings *findings, const struct event *event)
{
    buffer_clear(&findings->rows);
    arena_free(&findings->arena);
    findings->kinds = 0;
    return judge_sites(findings, event);
}

size_t findings_row_count(const struct findings *findings)
{
    return findings->rows.size / sizeof(struct place);
}

struct site_row *findings_row(const struct findings *findings, size_t index)
{
    const struct place *places = (const void *)findings->rows.data;
    return places[index].row;
}

static int compare_cost(const struct site_row *a, const struct site_row *b)
{
    const uint64_t keys[][2] = {
        {b->stats.jit_ns, a->stats.jit_ns},
        {b->stats.modules.made, a->stats.modules.made},
        {a->process.ordinal, b->process.ordinal},
        {a->origin.site_key, b->origin.site_key},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static int costliest_first(const void *left, const void *right)
{
    return compare_cost(((const struct place *)left)->row, ((const struct place *)right)->row);
}

void findings_sort(struct findings *findings)
{
    if (findings->rows.size)
        qsort(findings->rows.data, findings_row_count(findings), sizeof(struct place),
              costliest_first);
}

const struct site_row *findings_next(const struct findings *findings, size_t *position)
{
    size_t count = findings_row_count(findings);
    while (*position < count * FINDING_KINDS) {
        const struct site_row *row = findings_row(findings, *position % count);
        if (row->kind == (*position)++ / count)
            return row;
    }
    return NULL;
}
