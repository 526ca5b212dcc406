#include "analysis/findings/judging.h"

#include "analysis/findings/callers.h"
#include "analysis/findings/causes.h"
#include "analysis/findings/holders.h"

#include <stdlib.h>

struct judging {
    const struct judging_request *request;
    const struct process_facts *facts;
    struct site_rows *rows;
    struct circumstances around;
    struct map pinnings, clues, referrers; // each by the creator plus one
    struct buffer members, shares;
};

static struct site_row *new_row(const struct judging *judging)
{
    struct site_row *row = arena_allocate(&judging->rows->arena, sizeof *row);
    if (!row)
        return NULL;
    row->process = *judging->request->event->process;
    row->process.folder = NULL;
    row->dropped_up_to = judging->facts->dropped_up_to;
    row->verdict.kind = FINDING_NONE;
    row->recorded_ns = judging->around.clock.now_ns;
    row->has_walk = judging->around.walk.time_ns;
    row->has_forced_collections = judging->request->features & FEATURE_FORCED_GC || row->has_walk;
    row->is_imported = judging->request->features & FEATURE_IMPORTED;
    row->has_ended_abruptly = judging->request->has_ended_abruptly;
    row->collections = judging->around.clock.ended_epoch;
    return row;
}

static bool add_to(struct buffer *list, struct site_row *row)
{
    buffer_append(list, (const void *)&row, sizeof(void *));
    return !list->failed;
}

// Copies the text into the arena, so that it outlasts the process being read.
static bool keep(const struct judging *judging, struct span *text)
{
    *text = arena_copy(&judging->rows->arena, text->size ? *text : span_of(""));
    return text->data != NULL;
}

static bool conclude(const struct judging *judging, struct site_row *row)
{
    site_row_judge(row);
    judging->rows->kinds |= row->kinds;
    return !row->kinds || add_to(&judging->rows->judged, row);
}

static bool keep_texts(const struct judging *judging, struct site_row *row)
{
    struct arena *arena = &judging->rows->arena;
    bool kept = source_frame_keep(&row->origin.site, arena) &&
                source_frame_keep(&row->caller, arena) &&
                keep(judging, &row->origin.generator_name) && keep(judging, &row->origin.call) &&
                keep(judging, &row->stuck_finalizer) && keep(judging, &row->straggler.context) &&
                keep(judging, &row->slow.name) && keep(judging, &row->unoptimized.name);
    if (row->ill_typed.count) {
        struct span bytes = {(const uint8_t *)row->ill_typed.diagnosis, sizeof(struct diagnosis)};
        kept = kept && keep(judging, &row->ill_typed.name) && keep(judging, &bytes);
        row->ill_typed.diagnosis = (const struct diagnosis *)bytes.data;
    }
    for (size_t i = 0; i < COUNT_OF(row->straggler.methods); i++)
        kept = kept && keep(judging, &row->straggler.methods[i]);
    return kept;
}

static void add_pinning(struct pinning *sum, const struct pinning *part)
{
    sum->pages += part->pages;
    sum->survivors += part->survivors;
    sum->live_bytes += part->live_bytes;
    sum->freed += part->freed;
}

static bool list_pinnings(struct judging *judging)
{
    struct pinned_page page = {0};
    while (pages_next_pinned(&judging->facts->pages, &judging->around.clock, &page)) {
        struct map_slot *slot = map_insert(&judging->pinnings, page.creator + 1);
        if (slot && !slot->pointer && !(slot->pointer = calloc(1, sizeof page.pinning)))
            return false;
        if (slot)
            add_pinning(slot->pointer, &page.pinning);
    }
    return true;
}

static bool list_members(struct judging *judging)
{
    struct map oldest = {0};
    bool is_listed = live_ids_find_oldest(&judging->facts->live_ids, &oldest);
    for (struct ledger_entry entry = {0};
         is_listed && ledger_next(&judging->facts->ledger, &entry);) {
        const struct origin *origin = sites_origin(judging->request->event->sites, entry.creator);
        const struct map_slot *live = map_find(&oldest, entry.creator + 1);
        const struct advice *advice =
            origin && entry.stats->modules.made ? advice_find(origin, FINDING_NONE) : NULL;
        struct clues *clues = calloc(1, sizeof *clues);
        if (!clues || !map_put(&judging->clues, entry.creator + 1, clues)) {
            free(clues);
            is_listed = false;
            break;
        }
        *clues =
            (struct clues){.oldest_live = live ? live->number : 0,
                           .newest = entry.stats->example,
                           .bytes_each = advice ? advice->bytes_each : 0,
                           .is_library_call = origin && origin->site.is_mine && origin->call.size};
        struct site_member member = {entry.creator, origin, entry.stats, clues,
                                     site_key_of(origin)};
        buffer_append(&judging->members, &member, sizeof member);
    }
    map_free(&oldest);
    return is_listed && !judging->members.failed;
}

// A walk tells of one moment, whatever time is selected.
static bool gather_clues(struct judging *judging)
{
    const struct process_facts *facts = judging->facts;
    const struct judging_request *request = judging->request;
    bool is_whole = !request->selection->since_ns && !request->selection->until_ns;
    return (!is_whole || holders_read(request->event->process->folder, &judging->around.walk,
                                      &judging->clues, &judging->rows->arena)) &&
           earlier_kin_share(&facts->earlier_kin, &facts->ledger, &judging->clues) &&
           contexts_judge(&facts->contexts, &facts->ledger, &judging->around, &judging->clues,
                          &judging->referrers);
}

static void add_from_members(const struct judging *judging, struct site_row *row,
                             struct site_members members)
{
    row->freed_example = row->stats.largest.id;
    for (size_t i = 0; i < members.count; i++) {
        row->freed_example = live_ids_prefer_freed(&judging->facts->live_ids,
                                                   members.items[i].creator, row->freed_example);
        const struct pinning *own = map_get(&judging->pinnings, members.items[i].creator + 1);
        const struct map_slot *loader = map_find(&judging->referrers, members.items[i].creator + 1);
        const struct hardship *hardship =
            hard_methods_of(&judging->facts->hard_methods, members.items[i].creator);
        if (hardship) {
            hard_method_merge(&row->slow, &hardship->slow);
            hard_method_merge(&row->unoptimized, &hardship->unoptimized);
        }
        ill_typed_add(&row->ill_typed, &judging->facts->ill_typed, members.items[i].creator);
        if (own)
            add_pinning(&row->pinning, own);
        if (loader)
            row->loader_key =
                site_key_of(sites_origin(judging->request->event->sites, loader->number - 1));
    }
}

static void add_from_clues(const struct judging *judging, struct site_row *row,
                           const struct clues *clues)
{
    const struct process_facts *facts = judging->facts;
    const struct verdict *verdict = &row->verdict;
    const struct held *held =
        verdict->subject == SUBJECT_METHODS ? &clues->methods : &clues->modules;
    if (row->has_walk && verdict->kind != FINDING_NONE &&
        (verdict->kind != FINDING_CHURN || verdict->reason == REASON_EVICTS)) {
        row->holder = held->chief;
        row->retained_bytes = held->retained_bytes;
    }
    row->harm =
        harm_of(verdict, &row->stats, clues, &judging->around, footprint_latest(&facts->footprint));
    if (verdict->reason == REASON_STUCK)
        row->stuck_finalizer = buffer_span(&facts->stuck_finalizer);
    bool is_of_contexts = verdict->subject == SUBJECT_CONTEXTS;
    struct copy_marks marks = copies_marks(
        &facts->copies, is_of_contexts ? clues->told_module : row->stats.oldest_live_module);
    if (verdict->subject == SUBJECT_STRAGGLER || is_of_contexts)
        row->straggler = marks;
    else if (verdict->subject == SUBJECT_COLLECTIBLE && verdict->kind == FINDING_LEAK &&
             marks.example)
        row->stats.example = marks.example;
}

// NULL when memory runs out.
static struct site_row *sum_row(const struct judging *judging, struct caller_share share)
{
    struct site_row *row = new_row(judging);
    if (!row)
        return NULL;
    struct clues clues = site_sum(row, share.members, &judging->around);
    row->page_bytes = pages_page_bytes(&judging->facts->pages);
    row->knows_bodies = judging->request->features & FEATURE_HOOKS || row->stats.by_first_use == 0;
    row->first_count = judging->facts->footprint.first_count;
    row->last_count = judging->facts->footprint.last_count;
    row->has_caller = share.caller != NULL;
    if (share.caller)
        row->caller = *share.caller;
    if (row->has_site && row->verdict.kind != FINDING_NONE)
        row->advice = advice_find(&row->origin, row->verdict.kind);
    add_from_members(judging, row, share.members);
    add_from_clues(judging, row, &clues);
    return keep_texts(judging, row) ? row : NULL;
}

static bool judge_site(struct judging *judging, struct site_members members)
{
    struct site_row *site = sum_row(judging, (struct caller_share){members, NULL});
    buffer_clear(&judging->shares);
    callers_divide(members, &judging->around, &judging->shares);
    if (!site || judging->shares.failed || !add_to(&judging->rows->all, site))
        return false;
    if (!judging->shares.size)
        return conclude(judging, site);

    const struct caller_share *shares = (const struct caller_share *)judging->shares.data;
    site->kind = FINDING_NONE;
    for (size_t i = 0; i < judging->shares.size / sizeof *shares; i++) {
        struct site_row *share = sum_row(judging, shares[i]);
        if (!share || !conclude(judging, share))
            return false;
        site->kinds |= share->kinds;
        if (share->kind < site->kind) {
            site->kind = share->kind;
            site->gravest_share = share;
        }
    }
    return true;
}

static struct site_row **rows_from(const struct buffer *list, size_t offset, size_t *count)
{
    *count = (list->size - offset) / sizeof(void *);
    return *count ? (struct site_row **)(list->data + offset) : NULL;
}

// Code that refers to a context's types is the likeliest holder, even if it is too little for a
// finding of its own. So it joins the findings here, to be folded into the context's.
static bool fold_causes(const struct judging *judging, size_t all_before, size_t judged_before)
{
    struct buffer *judged = &judging->rows->judged;
    size_t count = 0;
    struct site_row **rows = rows_from(&judging->rows->all, all_before, &count);
    causes_gather_emitting(rows, count);
    for (size_t i = 0; i < count; i++)
        if (rows[i]->loader_key && !rows[i]->kinds) {
            rows[i]->verdict.subject = SUBJECT_METHODS;
            (void)add_to(judged, rows[i]);
        }
    rows = rows_from(judged, judged_before, &count);
    if (judged->failed || !causes_fold(rows, count))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (rows[i]->kinds && !rows[i]->is_within_other)
            rows[kept++] = rows[i];
    buffer_truncate(judged, judged_before + kept * sizeof(void *));
    return true;
}

static bool judge_sites(struct judging *judging)
{
    size_t all_before = judging->rows->all.size;
    size_t judged_before = judging->rows->judged.size;
    bool done = list_pinnings(judging) && list_members(judging) && gather_clues(judging);
    struct site_members rest = {(struct site_member *)judging->members.data,
                                judging->members.size / sizeof(struct site_member)};
    site_members_sort(rest);
    while (done && rest.count)
        done = judge_site(judging, site_members_take_run(&rest));
    return done && fold_causes(judging, all_before, judged_before);
}

static bool add_process_row(const struct judging *judging, struct site_row *row)
{
    return row && keep_texts(judging, row) && add_to(&judging->rows->all, row) &&
           conclude(judging, row);
}

static bool judge_start(const struct judging *judging)
{
    struct slow_start slow;
    if (judging->around.is_attached)
        return true;
    if (!startup_judge(&judging->facts->startup, judging->request->event->cursor,
                       judging->around.clock.now_ns, &judging->rows->arena, &slow))
        return false;
    if (!slow.cost.compilations)
        return true;
    slow.features = judging->request->features;
    struct site_row *row = new_row(judging);
    if (row) {
        row->slow_start = slow;
        row->stats.compilations = slow.cost.compilations;
        row->stats.jit_ns = slow.cost.blocking_ns;
        row->stats.code_bytes = slow.cost.code_bytes;
    }
    return add_process_row(judging, row);
}

// A method of a file is its own site. Only the program's own can be asked to tier better.
static bool judge_method(const struct judging *judging, const struct hardship *hardship)
{
    const struct event *event = judging->request->event;
    struct site_row *row = new_row(judging);
    const struct record_image *image = cursor_image(event->cursor, hardship->image);
    struct span name = hardship->slow.count ? hardship->slow.name : hardship->unoptimized.name;
    if (!row)
        return false;
    row->is_of_plain_method = true;
    row->has_site = image && hardship->token;
    if (row->has_site &&
        !sites_method_origin(event->sites, image, (uint32_t)hardship->token, name, &row->origin))
        return false;
    row->slow = hardship->slow;
    if (row->origin.site.is_mine || hardship->unoptimized.hindrance == HINDRANCE_TOO_LARGE)
        row->unoptimized = hardship->unoptimized;
    row->stats.jit_ns = row->slow.count ? row->slow.sum_ns : row->unoptimized.sum_ns;
    row->harm.cpu_share = (double)row->stats.jit_ns / ((double)row->recorded_ns + 1);
    return keep_texts(judging, row) && conclude(judging, row);
}

static bool judge_methods(const struct judging *judging)
{
    const struct map_slot *slot = NULL;
    for (const struct hardship *each;
         (each = hard_methods_next(&judging->facts->hard_methods, &slot));)
        if (!each->creator && !judge_method(judging, each))
            return false;
    return true;
}

// The ledger does not know a creator whose only compilation never finished.
static bool enter_unfinished_creators(struct process_facts *facts)
{
    const struct map_slot *slot = NULL;
    for (const struct hardship *each; (each = hard_methods_next(&facts->hard_methods, &slot));)
        if (each->creator && hard_method_is_slow(&each->slow, 0) &&
            !ledger_enter(&facts->ledger, each->creator))
            return false;
    for (slot = NULL; (slot = map_next(&facts->ill_typed.by_creator, slot));)
        if (slot->key > 1 && !ledger_enter(&facts->ledger, slot->key - 1))
            return false;
    return true;
}

// `kinds` are those of the process's sites, which may explain its memory.
static bool judge_memory(const struct judging *judging, unsigned kinds)
{
    const struct footprint *footprint = &judging->facts->footprint;
    bool is_stuck = circumstances_are_stuck(&judging->around);
    struct memory_growth growth = {0};
    if (!is_stuck && (kinds & finding_kinds_with(FINDING_HOLDS_MEMORY) ||
                      !footprint_grows(footprint, &judging->around.clock, &growth)))
        return true;
    struct site_row *row = new_row(judging);
    if (row) {
        struct span name = buffer_span(&judging->facts->stuck_finalizer);
        if (is_stuck)
            row->stuck_finalizer = name.size ? name : span_of("a finalizer");
        row->other_memory = growth;
        row->harm.held_bytes =
            is_stuck ? footprint_rise(footprint) : growth.to_bytes - growth.from_bytes;
        row->harm.is_measured = true;
        row->harm.bytes_per_minute =
            (uint64_t)((double)row->harm.held_bytes * 60e9 / ((double)row->recorded_ns + 1e9));
    }
    return add_process_row(judging, row);
}

bool judge_process(const struct judging_request *request, struct site_rows *rows)
{
    const struct event *event = request->event;
    ledger_settle(&request->facts->ledger,
                  selection_clamp(request->selection, event->time_ns, event->process->offset_ns));

    struct judging judging = {.request = request,
                              .facts = request->facts,
                              .rows = rows,
                              .around = {.clock = request->facts->ledger.clock,
                                         .is_attached = request->features & FEATURE_ATTACHED}};
    unsigned earlier_kinds = rows->kinds;
    rows->kinds = 0;
    bool done = enter_unfinished_creators(request->facts) && judge_sites(&judging) &&
                (!request->is_final || (judge_memory(&judging, rows->kinds) &&
                                        judge_start(&judging) && judge_methods(&judging)));
    rows->kinds |= earlier_kinds;
    map_free_with_values(&judging.pinnings);
    map_free_with_values(&judging.clues);
    map_free(&judging.referrers);
    buffer_free(&judging.members);
    buffer_free(&judging.shares);
    return done;
}
