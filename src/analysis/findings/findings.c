#include "analysis/findings/findings.h"

#include "record/checkpoint.h"

#include <float.h>
#include <math.h>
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

static void forget_details(struct process_facts *facts)
{
    pages_free(&facts->pages);
    copies_free(&facts->copies);
    live_ids_free(&facts->live_ids);
    earlier_kin_free(&facts->earlier_kin);
    contexts_free(&facts->contexts);
    hard_methods_free(&facts->hard_methods);
    ill_typed_methods_free(&facts->ill_typed);
}

// A checkpoint stands in for dropped records. It holds the ledger alone, so all else starts again
// from nothing.
static bool adopt(struct process_facts *facts, const struct record_checkpoint *checkpoint)
{
    facts->dropped_up_to = checkpoint->highest_id;
    forget_details(facts);
    return checkpoint_load_ledger(&facts->ledger, checkpoint->ledger);
}

static bool is_of_dropped_row(const struct process_facts *facts, const struct record *record)
{
    if (record->type == RECORD_FREE)
        return record->free.compilation <= facts->dropped_up_to;
    return record->type == RECORD_COMPILATION && record->compilation.id <= facts->dropped_up_to;
}

// Most records are about dynamic methods. They say nothing about copies of modules or about the
// start, so the caller skips both for speed.
static bool is_of_dynamic_method(const struct record *record)
{
    return record->type == RECORD_FREE ||
           (record->type == RECORD_COMPILATION && record->compilation.kind == KIND_DYNAMIC &&
            record->compilation.origin != ORIGIN_EARLIER &&
            !start_clock_needs(&record->compilation));
}

static bool take_row(struct process_facts *facts, const struct record *record, bool is_attached)
{
    const struct ledger_clock *clock = &facts->ledger.clock;
    return pages_apply(&facts->pages, record, clock) && live_ids_apply(&facts->live_ids, record) &&
           contexts_apply(&facts->contexts, record) &&
           (!is_attached || earlier_kin_apply(&facts->earlier_kin, record, clock));
}

static bool take_of_process(struct process_facts *facts, const struct event *event,
                            bool lacks_start)
{
    const struct record *record = event->record;
    if (record->type == RECORD_MEMORY)
        footprint_apply(&facts->footprint, &record->memory);
    if (record->type == RECORD_FINALIZER) {
        buffer_clear(&facts->stuck_finalizer);
        buffer_append_span(&facts->stuck_finalizer, record->finalizer.method);
    }
    return copies_apply(&facts->copies, record, event->image) &&
           (lacks_start || startup_apply(&facts->startup, event));
}

static bool take_if_hard(const struct findings *findings, struct process_facts *facts,
                         const struct event *event)
{
    const struct record *record = event->record;
    if (record->type == RECORD_COMPILATION ? !compilation_may_be_hard(&record->compilation)
                                           : record->type != RECORD_MEMORY)
        return true;
    uint64_t now_ns = selection_clamp(&findings->selection, findings->survey->last_process->end_ns,
                                      event->process->offset_ns);
    return hard_methods_apply(&facts->hard_methods, record, now_ns);
}

static enum reduction take(void *state, const struct event *event)
{
    struct findings *findings = state;
    const struct record *record = event->record;
    struct process_facts *facts = &findings->facts;
    const struct process_summary *summary = findings->survey->last_process;
    if (record->type == RECORD_BODY)
        return ill_typed_methods_check(&facts->ill_typed, &record->body) ? REDUCE_MORE
                                                                         : REDUCE_OUT_OF_MEMORY;
    if (record->type == RECORD_COMPILATION && facts->ill_typed.diagnoses.count &&
        !ill_typed_methods_apply(&facts->ill_typed, &record->compilation))
        return REDUCE_OUT_OF_MEMORY;
    if (record->type == RECORD_CHECKPOINT && !adopt(facts, &record->checkpoint))
        return REDUCE_OUT_OF_MEMORY;
    if (!facts->pages.size_bits)
        pages_set_size(&facts->pages, summary->page_bytes);
    bool lacks_start = findings->selection.since_ns > event->process->offset_ns;
    if (lacks_start && record->type == RECORD_FREE &&
        !take_selected(findings, record->free.compilation))
        return REDUCE_MORE;
    if (lacks_start && record->type == RECORD_COMPILATION &&
        record->compilation.kind == KIND_DYNAMIC &&
        !mark_selected(findings, record->compilation.id))
        return REDUCE_OUT_OF_MEMORY;
    bool taken = ledger_apply(&facts->ledger, record, event->image) &&
                 take_if_hard(findings, facts, event) &&
                 (is_of_dropped_row(facts, record) ||
                  take_row(facts, record, summary->features & FEATURE_ATTACHED)) &&
                 (is_of_dynamic_method(record) || take_of_process(facts, event, lacks_start));
    return taken ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
}

static void forget_process(struct findings *findings)
{
    struct process_facts *facts = &findings->facts;
    forget_details(facts);
    ledger_free(&facts->ledger);
    startup_free(&facts->startup);
    buffer_free(&facts->stuck_finalizer);
    *facts = (struct process_facts){.startup.clock.given_ns = findings->selection.start_ends_ns};
    map_free(&findings->selected);
}

static bool judge(struct findings *findings, const struct event *event, bool is_final)
{
    const struct process_summary *summary = findings->survey->last_process;
    bool has_ended_abruptly =
        is_final && !summary->orderly_exit && !summary->detached && !summary->was_running;
    struct judging_request request = {&findings->facts,  event,    &findings->selection,
                                      summary->features, is_final, has_ended_abruptly};
    return judge_process(&request, &findings->rows);
}

static enum reduction end_process(void *state, const struct event *event)
{
    bool done = judge(state, event, true);
    forget_process(state);
    return done ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
}

struct reducer findings_reducer(struct findings *findings, const struct survey *survey)
{
    findings->survey = survey;
    findings->facts.startup.clock.given_ns = findings->selection.start_ends_ns;
    record_mask types = RECORDS_OF(RECORD_COMPILATION) | RECORDS_OF(RECORD_FREE) |
                        RECORDS_OF(RECORD_MODULE_LOAD) | RECORDS_OF(RECORD_MODULE_UNLOAD) |
                        RECORDS_OF(RECORD_COLLECTED) | RECORDS_OF(RECORD_CHECKPOINT) |
                        RECORDS_OF(RECORD_MEMORY) | RECORDS_OF(RECORD_EMITTED_TYPE) |
                        RECORDS_OF(RECORD_CONTEXT_UNLOAD) | RECORDS_OF(RECORD_EARLIER_FREE) |
                        RECORDS_OF(RECORD_FINALIZER) | RECORDS_OF(RECORD_CREATED_TYPE) |
                        RECORDS_OF(RECORD_READY) | RECORDS_OF(RECORD_BODY);
    return (struct reducer){findings, types, take, end_process};
}

void findings_free(struct findings *findings)
{
    forget_process(findings);
    buffer_free(&findings->rows.all);
    buffer_free(&findings->rows.judged);
    arena_free(&findings->rows.arena);
}

void findings_forget_rows(struct findings *findings)
{
    buffer_clear(&findings->rows.all);
    buffer_clear(&findings->rows.judged);
    arena_free(&findings->rows.arena);
    findings->rows.kinds = 0;
}

bool findings_review(struct findings *findings, const struct event *event)
{
    findings_forget_rows(findings);
    return judge(findings, event, false);
}

size_t findings_row_count(const struct findings *findings)
{
    return findings->rows.all.size / sizeof(struct place);
}

struct site_row *findings_row(const struct findings *findings, size_t index)
{
    const struct place *places = (const void *)findings->rows.all.data;
    return places[index].row;
}

static int compare_cost(const struct site_row *a, const struct site_row *b)
{
    const uint64_t keys[][2] = {
        {b->stats.jit_ns + b->stats.emit_ns, a->stats.jit_ns + a->stats.emit_ns},
        {b->stats.modules.made, a->stats.modules.made},
        {a->process.ordinal, b->process.ordinal},
        {a->origin.site_key, b->origin.site_key},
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

static int most_harmful_first(const void *left, const void *right)
{
    const struct site_row *a = ((const struct place *)left)->row;
    const struct site_row *b = ((const struct place *)right)->row;
    if (a->rank != b->rank)
        return a->rank < b->rank ? 1 : -1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : compare_cost(a, b);
}

// Faulty IL throws or crashes, which no bytes can weigh. It follows the last leak, but comes first
// if it may have ended the process.
static void rank(const struct findings *findings)
{
    double least_leak = DBL_MAX;
    struct site_row *row = NULL;
    for (size_t position = 0; (row = findings_next(findings, &position));) {
        row->rank = harm_score(&row->harm, row->kind);
        if (row->kind == FINDING_LEAK && row->rank < least_leak)
            least_leak = row->rank;
    }
    for (size_t position = 0; (row = findings_next(findings, &position));)
        if (row->ill_typed.count && row->has_ended_abruptly)
            row->rank = INFINITY;
        else if (row->kind == FINDING_FAILED || row->kind == FINDING_ILL_TYPED)
            row->rank = least_leak;
}

static void sort(struct buffer *list, int (*order)(const void *, const void *))
{
    if (list->size)
        qsort(list->data, list->size / sizeof(struct place), sizeof(struct place), order);
}

void findings_sort(struct findings *findings)
{
    sort(&findings->rows.all, costliest_first);
    rank(findings);
    sort(&findings->rows.judged, most_harmful_first);
}

struct site_row *findings_next(const struct findings *findings, size_t *position)
{
    const struct place *places = (const void *)findings->rows.judged.data;
    return *position < findings->rows.judged.size / sizeof *places ? places[(*position)++].row
                                                                   : NULL;
}
