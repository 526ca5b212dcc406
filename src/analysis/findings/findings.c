#include "analysis/findings/findings.h"

#include "analysis/findings/callers.h"
#include "record/checkpoint.h"

#include <stdlib.h>

enum {
    IDS_PER_RUN = 64
};

struct place {
    struct site_row *row;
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

// A checkpoint stands in for dropped records. It holds the ledger alone, so all else starts again
// from nothing.
static bool adopt(struct findings *findings, const struct record_checkpoint *checkpoint)
{
    findings->dropped_up_to = checkpoint->highest_id;
    pages_free(&findings->pages);
    copies_free(&findings->copies);
    live_ids_free(&findings->live_ids);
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
                  (pages_apply(&findings->pages, record, &findings->ledger.clock) &&
                   live_ids_apply(&findings->live_ids, record)));
    if (taken && !is_of_dynamic_method(record))
        taken = copies_apply(&findings->copies, record, event->image) &&
                (lacks_start || startup_apply(&findings->startup, event));
    return taken ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
}

static struct site_row *new_row(struct findings *findings, const struct recorded_process *process)
{
    struct site_row *row = arena_allocate(&findings->arena, sizeof *row);
    if (!row)
        return NULL;
    row->process = *process;
    row->process.folder = NULL;
    row->dropped_up_to = findings->dropped_up_to;
    return row;
}

static bool add_to(struct buffer *list, struct site_row *row)
{
    buffer_append(list, &(struct place){row}, sizeof(struct place));
    return !list->failed;
}

// Copies the text into the arena, so that it outlasts the process being read.
static bool keep(struct findings *findings, struct span *text)
{
    *text = arena_copy(&findings->arena, text->size ? *text : span_of(""));
    return text->data != NULL;
}

static bool conclude(struct findings *findings, struct site_row *row)
{
    site_row_judge(row);
    findings->kinds |= row->kinds;
    return !row->kinds || add_to(&findings->judged, row);
}

static bool keep_texts(struct findings *findings, struct site_row *row)
{
    bool kept = source_frame_keep(&row->origin.site, &findings->arena) &&
                source_frame_keep(&row->caller, &findings->arena) &&
                keep(findings, &row->origin.generator_name);
    if (row->verdict.subject != SUBJECT_STRAGGLER)
        return kept;
    for (size_t i = 0; i < COUNT_OF(row->straggler.methods); i++)
        kept = kept && keep(findings, &row->straggler.methods[i]);
    return kept && keep(findings, &row->straggler.context);
}

// What the judging of one process's sites needs.
struct judging {
    struct findings *findings;
    const struct recorded_process *process;
    struct map pinnings; // struct pinning, by the creator plus one
    struct buffer members, shares;
};

static void add_pinning(struct pinning *sum, const struct pinning *part)
{
    sum->pages += part->pages;
    sum->survivors += part->survivors;
    sum->live_bytes += part->live_bytes;
    sum->freed += part->freed;
}

static bool list_pinnings(struct judging *judging)
{
    const struct findings *findings = judging->findings;
    struct pinned_page page = {0};
    while (pages_next_pinned(&findings->pages, &findings->ledger.clock, &page)) {
        struct map_slot *slot = map_insert(&judging->pinnings, page.creator + 1);
        if (slot && !slot->pointer && !(slot->pointer = calloc(1, sizeof page.pinning)))
            return false;
        if (slot)
            add_pinning(slot->pointer, &page.pinning);
    }
    return true;
}

static bool list_members(struct judging *judging, struct sites *sites)
{
    const struct findings *findings = judging->findings;
    struct map oldest = {0};
    bool is_listed = live_ids_find_oldest(&findings->live_ids, &oldest);
    for (struct ledger_entry entry = {0}; is_listed && ledger_next(&findings->ledger, &entry);) {
        const struct origin *origin = sites_origin(sites, entry.creator);
        const struct map_slot *live = map_find(&oldest, entry.creator + 1);
        struct site_member member = {entry.creator, origin, entry.stats, live ? live->number : 0,
                                     site_key_of(origin)};
        buffer_append(&judging->members, &member, sizeof member);
    }
    map_free(&oldest);
    return is_listed && !judging->members.failed;
}

// NULL when memory runs out.
static struct site_row *sum_row(const struct judging *judging, struct caller_share share)
{
    struct findings *findings = judging->findings;
    struct site_row *row = new_row(findings, judging->process);
    if (!row)
        return NULL;
    site_sum(row, share.members, &findings->ledger.clock);
    row->collections = findings->ledger.clock.ended_epoch;
    row->page_bytes = pages_page_bytes(&findings->pages);
    row->knows_bodies =
        findings->survey->last_process->features & FEATURE_HOOKS || row->stats.by_first_use == 0;
    row->has_caller = share.caller != NULL;
    if (share.caller)
        row->caller = *share.caller;
    for (size_t i = 0; i < share.members.count; i++) {
        const struct pinning *own = map_get(&judging->pinnings, share.members.items[i].creator + 1);
        if (own)
            add_pinning(&row->pinning, own);
    }
    struct copy_marks marks = copies_marks(&findings->copies, row->stats.oldest_live_module);
    if (row->verdict.subject == SUBJECT_STRAGGLER)
        row->straggler = marks;
    else if (row->verdict.subject == SUBJECT_COLLECTIBLE && row->verdict.kind == FINDING_LEAK &&
             marks.example)
        row->stats.example = marks.example;
    return keep_texts(findings, row) ? row : NULL;
}

static bool judge_site(struct judging *judging, struct site_members members)
{
    struct findings *findings = judging->findings;
    struct site_row *site = sum_row(judging, (struct caller_share){members, NULL});
    buffer_clear(&judging->shares);
    callers_divide(members, &findings->ledger.clock, &judging->shares);
    if (!site || judging->shares.failed || !add_to(&findings->rows, site))
        return false;
    if (!judging->shares.size)
        return conclude(findings, site);

    const struct caller_share *shares = (const struct caller_share *)judging->shares.data;
    site->kind = FINDING_NONE;
    for (size_t i = 0; i < judging->shares.size / sizeof *shares; i++) {
        struct site_row *share = sum_row(judging, shares[i]);
        if (!share || !conclude(findings, share))
            return false;
        site->kinds |= share->kinds;
        if (share->kind < site->kind) {
            site->kind = share->kind;
            site->gravest_share = share;
        }
    }
    return true;
}

static bool judge_sites(struct findings *findings, const struct event *event)
{
    uint64_t until_ns = findings->selection.until_ns;
    uint64_t now_ns = until_ns && until_ns < event->time_ns ? until_ns : event->time_ns;
    uint64_t start_ns = event->process->offset_ns;
    ledger_settle(&findings->ledger, now_ns > start_ns ? now_ns - start_ns : 0);

    struct judging judging = {findings, event->process, {0}, {0}, {0}};
    bool done = list_pinnings(&judging) && list_members(&judging, event->sites);
    struct site_members rest = {(struct site_member *)judging.members.data,
                                judging.members.size / sizeof(struct site_member)};
    site_members_sort(rest);
    while (done && rest.count)
        done = judge_site(&judging, site_members_take_run(&rest));
    map_free_with_values(&judging.pinnings);
    buffer_free(&judging.members);
    buffer_free(&judging.shares);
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
    struct site_row *row = new_row(findings, process);
    if (!row || !add_to(&findings->rows, row))
        return false;
    row->slow_start = slow;
    row->verdict.kind = FINDING_NONE;
    row->stats.compilations = slow.cost.compilations;
    row->stats.jit_ns = slow.cost.blocking_ns;
    row->stats.code_bytes = slow.cost.code_bytes;
    return conclude(findings, row);
}

static void forget_process(struct findings *findings)
{
    ledger_free(&findings->ledger);
    pages_free(&findings->pages);
    copies_free(&findings->copies);
    live_ids_free(&findings->live_ids);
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
    buffer_free(&findings->judged);
    arena_free(&findings->arena);
}

bool findings_review(struct findings *findings, const struct event *event)
{
    buffer_clear(&findings->rows);
    buffer_clear(&findings->judged);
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
        {b->stats.jit_ns, a->stats.jit_ns},       {b->stats.modules.made, a->stats.modules.made},
        {a->process.ordinal, b->process.ordinal}, {a->origin.site_key, b->origin.site_key},
        {a->newest_example, b->newest_example},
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

static void sort(struct buffer *list)
{
    if (list->size)
        qsort(list->data, list->size / sizeof(struct place), sizeof(struct place), costliest_first);
}

void findings_sort(struct findings *findings)
{
    sort(&findings->rows);
    sort(&findings->judged);
}

struct site_row *findings_next(const struct findings *findings, size_t *position)
{
    const struct place *places = (const void *)findings->judged.data;
    size_t count = findings->judged.size / sizeof *places;
    while (*position < count * FINDING_KINDS) {
        struct site_row *row = places[*position % count].row;
        if (row->kind == (*position)++ / count)
            return row;
    }
    return NULL;
}
