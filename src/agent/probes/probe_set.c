#include "agent/probes/probe_set.h"

#include "agent/calls/suspended_calls.h"
#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/journal/journal.h"
#include "agent/probes/probe_depth.h"
#include "agent/probes/slow_calls.h"
#include "agent/runtime/detours.h"
#include "base/hash.h"

#include <errno.h>
#include <stdlib.h>

// No callback tells when a module counts as loaded, which is just after the agent hears of it.
#define LOAD_WAIT_NS (100 * NS_PER_MS)

enum {
    WRITES_AT_A_TIME = 128
};

struct member {
    struct member *next;
    struct probe *probe;
    struct figure_sums *baseline; // what other sets had counted before
    uint64_t fingerprint;         // as last written
    uint64_t loaded_ns;           // 0 unless its inliners are still to be found
    struct inlined_copies copies;
    bool is_user;
    bool has_figures;
    bool lacks_memory;
    bool is_new;
    bool is_callee;
    bool is_late; // there was no time to place it
};

struct probe_set *probe_set_new(uint64_t id, const struct message_probe *request)
{
    struct probe_set *set = calloc(1, sizeof *set);
    if (!set)
        return NULL;
    buffer_append_span(&set->patterns, request->patterns);
    set->id = id;
    set->request = *request;
    set->request.patterns = buffer_span(&set->patterns);
    buffer_append_span(&set->into, request->tree_into);
    set->request.tree_into = buffer_span(&set->into);
    if (!set->patterns.failed && !set->into.failed)
        return set;
    probe_set_free(set);
    return NULL;
}

void probe_set_free(struct probe_set *set)
{
    for (struct member *member = set->first; member; member = member->next) {
        if (member->has_figures && !probe_is_in_use(member->probe))
            figures_clear(member->probe->figures);
        free(member->baseline);
        buffer_free(&member->copies.instead);
        if (set->has_tree)
            member->probe->tree.role = TREE_NONE;
    }
    if (set->has_tree) {
        call_tree_close();
        suspended_calls_forget();
    }
    buffer_free(&set->into);
    buffer_free(&set->modules);
    map_free(&set->edges);
    map_free_with_values(&set->members);
    map_free(&set->left_out);
    buffer_free(&set->patterns);
    free(set);
}

static enum probe_level level_of(const struct probe_set *set, const struct member *member)
{
    if (member->is_callee)
        return LEVEL_CALLEE;
    if (set->request.only_counts)
        return LEVEL_COUNT;
    return set->request.slower_than_ns ? LEVEL_SLOW_CALLS : LEVEL_TIME;
}

static void place(const struct probe_set *set, struct member *member)
{
    struct probe *probe = member->probe;
    bool has_history = false;
    if (probe->plan.refusal || set->request.only_lists)
        return;
    probe->is_in_new_module = member->is_new;
    if (set->has_tree)
        probe->tree.role = member->is_callee ? TREE_CALLEE : TREE_ROOT;
    member->is_user = probe_add_user(probe, level_of(set, member), &has_history);
    member->baseline = member->is_user && has_history ? malloc(sizeof *member->baseline) : NULL;
    if (member->baseline)
        figures_sum(probe->figures, member->baseline);
    member->has_figures = member->is_user && (member->baseline || !has_history);
    member->lacks_memory = !member->has_figures;
    if (level_of(set, member) == LEVEL_SLOW_CALLS &&
        !slow_calls_watch(set->id, probe, set->request.slower_than_ns))
        journal_lose(RECORD_SLOW_CALL, ENOMEM);
}

bool probe_set_is_full(const struct probe_set *set)
{
    return set->members.count - set->callee_count >= set->request.limit;
}

bool probe_set_has_generic(const struct probe_set *set)
{
    const struct member *member = set->first;
    while (member && !member->probe->plan.is_generic)
        member = member->next;
    return member != NULL;
}

// The runtime tells only a profiler that it loaded at start-up what a loading module has inlined.
static bool misses_first_inliners(const struct member *member)
{
    return member->is_new && profiler_is_attached() && member->probe->plan.can_be_inlined &&
           member->probe->module && member->probe->module->flags & IMAGE_READY_TO_RUN;
}

static void add(struct probe_set *set, struct probe *probe, bool is_new, bool is_callee)
{
    if (map_find(&set->members, probe->id))
        return;
    struct member *member = malloc(sizeof *member);
    if (!member || !map_put(&set->members, probe->id, member)) {
        free(member);
        journal_lose(RECORD_PROBE, ENOMEM);
        return;
    }
    *member = (struct member){
        .probe = probe, .is_new = is_new, .is_callee = is_callee, .fingerprint = UINT64_MAX};
    set->callee_count += is_callee;
    // Until its callers have been read, nothing is ruled out.
    if (!is_new && probe->plan.can_hide_calls)
        member->copies.gaps = GAP_EARLIER_COPY | GAP_CALLERS_UNREAD;
    *(set->last ? &set->last->next : &set->first) = member;
    set->last = member;
    if (misses_first_inliners(member)) {
        member->loaded_ns = session_now();
        set->awaits_loads = true;
    }
    if (set->is_placed)
        place(set, member);
}

void probe_set_add(struct probe_set *set, struct probe *probe, bool is_new)
{
    add(set, probe, is_new, false);
}

void probe_set_prepare_tree_search(const struct probe_set *set, struct tree_search *search)
{
    *search = (struct tree_search){.depth = (unsigned)set->request.tree_depth,
                                   .most_callees = set->request.limit};
    buffer_append_span(&search->modules, buffer_span(&set->modules));
    buffer_append_span(&search->into, set->request.tree_into);
    for (const struct member *member = set->first; member; member = member->next)
        if (!member->is_callee)
            buffer_append(&search->roots, (const void *)&member->probe, sizeof(void *));
}

bool probe_set_add_callees(struct probe_set *set, const struct tree_search *search,
                           const struct module *new_module)
{
    const struct tree_edge *edges = (const struct tree_edge *)search->edges.data;
    bool has_added_elsewhere = false;
    set->lacks_callees |= search->is_cut || search->edges.failed;
    for (const struct tree_edge *edge = edges; edge < edges + search->edges.size / sizeof *edges;
         edge++) {
        struct probe *probe = edge->callee;
        bool is_new = new_module && probe->module == new_module;
        has_added_elsewhere |= probe->module && !is_new && !map_find(&set->members, probe->id);
        add(set, probe, is_new, true);
        (void)map_insert(&set->edges, edge->caller->id << 32 | probe->id);
    }
    return has_added_elsewhere;
}

static void write_tree(struct probe_set *set)
{
    if (!set->has_tree)
        return;
    struct buffer nodes = {0}, edges = {0};
    uint64_t flags = (call_tree_encode(&nodes) ? TREE_IS_FULL : 0U) |
                     (set->lacks_callees ? TREE_LACKS_CALLEES : 0U);
    for (const struct map_slot *slot = NULL; (slot = map_next(&set->edges, slot));) {
        buffer_append_varint(&edges, slot->key >> 32);
        buffer_append_varint(&edges, (uint32_t)slot->key);
    }
    uint64_t hash = hash_key(buffer_span(&nodes), hash_pair(edges.size, flags));
    if (nodes.failed || edges.failed)
        journal_lose(RECORD_TREE, ENOMEM);
    else if (hash != set->tree_hash)
        journal_write(&(struct record){RECORD_TREE,
                                       .tree = {set->id, session_now(), set->request.tree_depth,
                                                flags, buffer_span(&nodes), buffer_span(&edges)}},
                      NULL);
    set->tree_hash = hash;
    buffer_free(&nodes);
    buffer_free(&edges);
}

void probe_set_list_searches(const struct probe_set *set, struct buffer *searches)
{
    for (const struct member *member = set->first; member; member = member->next)
        if (member->copies.gaps)
            buffer_append(searches, &(struct copy_search){.probe = member->probe},
                          sizeof(struct copy_search));
}

void probe_set_take_search(struct probe_set *set, struct copy_search *search)
{
    struct member *member = map_get(&set->members, search->probe->id);
    member->copies = search->found;
    search->found = (struct inlined_copies){0};
}

void probe_set_follow_loads(struct probe_set *set, uint64_t now)
{
    if (!set->awaits_loads)
        return;
    set->awaits_loads = false;
    for (struct member *member = set->first; member; member = member->next) {
        if (member->loaded_ns && now >= member->loaded_ns + LOAD_WAIT_NS) {
            member->loaded_ns = 0;
            probe_request_again(member->probe);
        }
        set->awaits_loads |= member->loaded_ns != 0;
    }
}

void probe_set_place(struct probe_set *set)
{
    set->is_placed = true;
    set->started_ns = session_now();
    set->depth_reverts = depth_reverts();
    // The generic methods go last, because the runtime takes far longer for each of them.
    for (struct member *member = set->first; member; member = member->next)
        if (!member->probe->plan.is_generic)
            place(set, member);
    for (struct member *member = set->first; member; member = member->next)
        if (member->probe->plan.is_generic)
            place(set, member);
}

void probe_set_drop_unplaced(struct probe_set *set)
{
    for (struct member *member = set->first; member; member = member->next) {
        struct probe *probe = member->probe;
        if (!member->is_user || member->is_new || probe->level || probe_failure(probe).cause)
            continue;
        probe_remove_user(probe, level_of(set, member));
        member->is_user = false;
        member->is_late = true;
    }
}

void probe_set_withdraw(struct probe_set *set)
{
    for (struct member *member = set->first; member; member = member->next) {
        inlined_copies_review(&member->copies);
        if (member->is_user)
            probe_remove_user(member->probe, level_of(set, member));
        member->is_user = false;
    }
}

// The reasons why the probe's count may be too low.
static uint64_t gaps_of(const struct probe_set *set, const struct member *member)
{
    const struct probe *probe = member->probe;
    uint64_t gaps = (probe->retries ? GAP_RETRIED : 0U) | (probe->counts_in_place ? GAP_DEEP : 0U) |
                    (probe->was_patched ? GAP_PATCHED : 0U);
    if (probe->plan.is_generic && set->lacks_listing)
        gaps |= GAP_UNLISTED;
    if (probe->module && detour_may_be_hidden(probe->module->runtime_id, probe->token))
        gaps |= GAP_HIDDEN_PATCH;
    if (!probe->plan.can_hide_calls)
        return gaps;
    return gaps | member->copies.gaps | (misses_first_inliners(member) ? GAP_JUST_LOADED : 0U) |
           (probe->is_in_generated_code && probe->plan.fits_generated_code ? GAP_GENERATED_CALLER
                                                                           : 0U) |
           (set->depth_reverts != depth_reverts() ? GAP_DEEP_CALLER : 0U) |
           (probe->plan.is_non_versionable ? GAP_PRECOMPILED : 0U);
}

static void judge(const struct probe_set *set, const struct member *member,
                  const struct probe_failure *failure, struct record_probe *record)
{
    const struct probe *probe = member->probe;
    bool is_listed = set->request.only_lists;
    if (probe->plan.refusal) {
        record->state = PROBE_REFUSED;
        record->cause = probe->plan.refusal;
        record->status = (uint32_t)probe->plan.status;
    } else if (member->lacks_memory || (is_listed && probe->module->flags & IMAGE_EMITTED)) {
        record->state = PROBE_REFUSED;
        record->cause = CAUSE_STATUS;
        record->status = (uint32_t)(is_listed ? CORPROF_E_MODULE_IS_DYNAMIC : E_OUTOFMEMORY);
    } else if (member->is_late) {
        record->state = PROBE_REFUSED;
        record->cause = CAUSE_NO_TIME;
    } else if (is_listed) {
        record->state = PROBE_LISTED;
    } else if (failure->cause) {
        bool is_foreseen = failure->cause == CAUSE_REWRITE || failure->cause == CAUSE_PATCHED;
        record->state = is_foreseen ? PROBE_REFUSED : PROBE_FAILED;
        record->cause = failure->cause;
        record->status = (uint32_t)failure->status;
        record->detail = span_of(failure->detail);
    } else {
        record->state = record->calls ? PROBE_APPLIED : PROBE_PENDING;
    }
}

static void write_member(const struct probe_set *set, struct member *member, bool always,
                         bool is_final)
{
    const struct probe *probe = member->probe;
    struct probe_failure failure = probe_failure(probe);
    uint64_t fingerprint =
        (member->has_figures ? figures_fingerprint(probe->figures) : 0) + failure.cause;
    if (!always && fingerprint == member->fingerprint)
        return;
    member->fingerprint = fingerprint;
    if (member->is_user)
        inlined_copies_review(&member->copies);

    struct record record = {
        .type = RECORD_PROBE,
        .probe =
            {
                .set = set->id,
                .probe = probe->id,
                .time_ns = session_now(),
                .is_final = is_final,
                .timing = set->request.only_counts || probe->counts_in_place ? TIMING_NONE
                                                                             : probe->plan.timing,
                .gaps = gaps_of(set, member),
                .token = probe->token,
                .name = probe->name,
                .signature = probe->signature,
                .module = probe->assembly,
                .instead = buffer_span(&member->copies.instead),
                .is_callee = member->is_callee,
            },
    };
    if (member->has_figures && !member->is_late)
        figures_report(probe->figures, member->baseline, &record.probe);
    judge(set, member, &failure, &record.probe);
    journal_write(&record, NULL);
}

bool probe_set_write_some(struct probe_set *set, enum probe_writing writing, struct member **last)
{
    struct member *member = *last ? (*last)->next : set->first;
    for (size_t i = 0; member && i < WRITES_AT_A_TIME; i++, member = member->next) {
        write_member(set, member, writing != WRITE_CHANGES, writing == WRITE_FINAL);
        if (writing == WRITE_FINAL)
            slow_calls_finish(set->id, member->probe);
        *last = member;
    }
    if (!member)
        write_tree(set);
    return member != NULL;
}

void probe_set_write_phase(const struct probe_set *set, enum probe_set_phase phase)
{
    struct record_probe_set summary = {
        .set = set->id,
        .time_ns = session_now(),
        .phase = phase,
        .started_ns = set->started_ns,
        .slower_than_ns = set->request.slower_than_ns,
        .left_out = set->left_out.count,
        .patterns = set->request.patterns,
    };
    journal_write(&(struct record){.type = RECORD_PROBE_SET, .probe_set = summary}, NULL);
}
