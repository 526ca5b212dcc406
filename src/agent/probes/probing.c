#include "agent/probes/probing.h"

#include "agent/core/lock.h"
#include "agent/core/session_state.h"
#include "agent/journal/journal.h"
#include "agent/probes/probe_progress.h"
#include "agent/probes/probe_search.h"
#include "agent/probes/probe_set.h"
#include "agent/probes/rejit.h"
#include "agent/probes/rejit_errors.h"
#include "agent/runtime/detours.h"
#include "agent/runtime/inventory.h"
#include "agent/runtime/naming.h"
#include "base/hash.h"
#include "control/launch.h"

#include <errno.h>
#include <stdlib.h>

#define REPORT_GAP_NS (500 * NS_PER_MS)
#define LONGEST_REPORT_GAP_NS (10 * NS_PER_SECOND)

// How long a module's load waits for its probes. At launch, exact counts are what was asked for.
enum {
    LOADER_WAIT_MS = 200,
    LOADER_WAIT_AT_LAUNCH_MS = 1000,
    MOST_COLLECTIBLE_SEARCHES = 16 // for a tree; a program may load such modules without end
};

static pthread_mutex_t sets_lock = PTHREAD_MUTEX_INITIALIZER;
static struct probe_set *sets; // the newest first
static uint64_t last_set;

// A search runs outside the lock, and its set may end meanwhile.
struct set_search {
    struct probe_search search;
    struct buffer patterns;
    uint64_t set;
    bool is_new_module;
    bool is_for_launch;
    bool has_found;
};

// Called under the lock.
static struct probe_set **link_to(uint64_t id)
{
    struct probe_set **link = &sets;
    while (*link && (*link)->id != id)
        link = &(*link)->next;
    return link;
}

// Called under the lock. NULL once the set takes no more probes.
static struct probe_set *open_set(uint64_t id)
{
    struct probe_set *set = *link_to(id);
    return set && !set->is_ending ? set : NULL;
}

static void add_match(void *context, const struct module *module, uint32_t token, struct span name,
                      struct span signature)
{
    struct set_search *search = context;
    lock(&sets_lock);
    struct probe_set *set = open_set(search->set);
    bool has_room = set && !probe_set_is_full(set);
    uint64_t known = has_room ? 0 : probe_id_of(module, token);
    if (set && !has_room && !map_find(&set->members, known))
        (void)map_insert(&set->left_out, hash_pair(module->id, token));
    unlock(&sets_lock);
    if (!has_room)
        return;

    struct probe *probe = probe_get(module, token, name, signature);
    lock(&sets_lock);
    set = open_set(search->set);
    if (set && probe)
        probe_set_add(set, probe, search->is_new_module);
    search->has_found |= set && set->is_placed;
    unlock(&sets_lock);
    if (!probe)
        journal_lose(RECORD_PROBE, ENOMEM);
}

static void search_free(struct set_search *search)
{
    if (search)
        buffer_free(&search->patterns);
    free(search);
}

static struct set_search *search_new(uint64_t set, struct span patterns, struct error *error)
{
    struct set_search *search = calloc(1, sizeof *search);
    if (search)
        buffer_append_span(&search->patterns, patterns);
    if (search && !search->patterns.failed
            ? probe_search_parse(&search->search, buffer_span(&search->patterns), error)
            : error_out_of_memory(error)) {
        search->set = set; // NOLINT(clang-analyzer-core.NullDereference)
        search->search.found = add_match;
        search->search.context = search;
        return search;
    }
    search_free(search);
    return NULL;
}

static struct probe_set *add_set(const struct message_probe *request, struct error *error)
{
    lock(&sets_lock);
    struct probe_set *set = probe_set_new(++last_set, request);
    if (!set)
        (void)error_out_of_memory(error);
    if (set && request->tree_depth) {
        set->request.tree_depth =
            request->tree_depth < DEEPEST_TREE ? request->tree_depth : DEEPEST_TREE;
        set->has_tree = call_tree_open((unsigned)set->request.tree_depth);
    }
    if (set && request->tree_depth && !set->has_tree) {
        probe_set_free(set);
        set = NULL;
        (void)error_set(error, "the process has a call tree under another probe, and can have only "
                               "one. Wait until that ends, or leave out --tree.");
    }
    if (set) {
        if (!request->limit || request->limit > LARGEST_PROBE_LIMIT)
            set->request.limit = request->limit ? LARGEST_PROBE_LIMIT : DEFAULT_PROBE_LIMIT;
        set->next = sets;
        sets = set;
    }
    unlock(&sets_lock);
    return set;
}

static struct probe_set *take_set(uint64_t id)
{
    lock(&sets_lock);
    struct probe_set **link = link_to(id);
    struct probe_set *set = *link;
    if (set)
        *link = set->next;
    unlock(&sets_lock);
    return set;
}

// Returns whether the set's tree may find callees in the module.
static bool note_for_tree(uint64_t id, const struct module *module)
{
    lock(&sets_lock);
    struct probe_set *set = open_set(id);
    bool may_enter = set && set->has_tree && module->has_metadata &&
                     tree_search_may_enter(module, set->request.tree_into);
    if (may_enter && !(module->flags & IMAGE_COLLECTIBLE))
        buffer_append(&set->modules, (const void *)&module, sizeof(void *));
    unlock(&sets_lock);
    return may_enter;
}

// `module` has just been loaded, or is collectible and kept loaded meanwhile, or is NULL. Returns
// whether a probe was added in another module.
static bool find_callees(uint64_t id, const struct module *module)
{
    struct tree_search search = {0};
    lock(&sets_lock);
    struct probe_set *set = open_set(id);
    bool is_collectible = module && module->flags & IMAGE_COLLECTIBLE;
    if (set && set->has_tree &&
        (!is_collectible || set->collectible_searches++ < MOST_COLLECTIBLE_SEARCHES))
        probe_set_prepare_tree_search(set, &search);
    unlock(&sets_lock);
    if (search.roots.size && is_collectible)
        buffer_append(&search.modules, (const void *)&module, sizeof(void *));
    if (search.roots.size)
        tree_search_run(&search);
    lock(&sets_lock);
    set = open_set(id);
    bool has_added = set && probe_set_add_callees(set, &search, module);
    unlock(&sets_lock);
    tree_search_free(&search);
    return has_added;
}

static bool search_module(void *context, struct module *module)
{
    struct set_search *search = context;
    detours_note_module(module);
    probe_search_module(&search->search, module);
    (void)note_for_tree(search->set, module);
    return true;
}

// Its methods cannot be probed, but the tree says which of them may be called.
static bool search_collectible(void *id, struct module *module)
{
    if (module->flags & IMAGE_COLLECTIBLE && note_for_tree(*(const uint64_t *)id, module))
        (void)find_callees(*(const uint64_t *)id, module);
    return true;
}

static bool note_if_collectible(void *context, const struct jitted_function *function)
{
    (void)context;
    const struct probe *probe = probe_find(function->module, function->token);
    struct buffer name = {0};
    if (probe && probe->level && name_function(function->id, &name, NULL).collectible)
        rejit_note_collectible(probe, buffer_span(&name));
    buffer_free(&name);
    return true;
}

// The id of the newest set that is older than `before`, or 0.
static uint64_t set_before(uint64_t before)
{
    lock(&sets_lock);
    const struct probe_set *set = sets;
    while (set && set->id >= before)
        set = set->next;
    uint64_t id = set ? set->id : 0;
    unlock(&sets_lock);
    return id;
}

// A module's load needs the lock, and must not wait for thousands of writes.
static void write_probes(uint64_t id, enum probe_writing writing)
{
    struct member *last = NULL;
    for (;;) {
        lock(&sets_lock);
        struct probe_set *set = open_set(id);
        bool has_more = set && set->is_placed && probe_set_write_some(set, writing, &last);
        unlock(&sets_lock);
        if (!has_more)
            return;
        // The lock is not fair, so a thread that waits for it needs a moment to take it.
        (void)nanosleep(&(struct timespec){.tv_nsec = 1}, NULL);
    }
}

static void find_inlined_copies(uint64_t id)
{
    struct buffer list = {0};
    lock(&sets_lock);
    struct probe_set *set = open_set(id);
    if (set)
        probe_set_list_searches(set, &list);
    unlock(&sets_lock);
    struct copy_search *searches = (struct copy_search *)list.data;
    size_t count = list.size / sizeof *searches;
    inlined_copies_find(searches, count);
    lock(&sets_lock);
    set = open_set(id);
    for (size_t i = 0; i < count; i++) {
        if (set)
            probe_set_take_search(set, &searches[i]);
        buffer_free(&searches[i].found.instead);
    }
    unlock(&sets_lock);
    buffer_free(&list);
}

static void place(uint64_t id, const struct message_probe *request)
{
    lock(&sets_lock);
    struct probe_set *set = open_set(id);
    if (set)
        probe_set_place(set);
    bool has_generic = set && probe_set_has_generic(set);
    unlock(&sets_lock);
    if (request->only_lists)
        return;
    if (!probes_apply_with_progress(id, false, request->placing_ns)) {
        lock(&sets_lock);
        set = open_set(id);
        if (set)
            probe_set_drop_unplaced(set);
        unlock(&sets_lock);
    }
    find_inlined_copies(id);
    bool lacks_listing = has_generic && modules_have_collectible() &&
                         !inventory_functions(note_if_collectible, NULL);
    lock(&sets_lock);
    set = open_set(id);
    if (set)
        set->lacks_listing = lacks_listing;
    unlock(&sets_lock);
    write_probes(id, WRITE_ALL);
    lock(&sets_lock);
    set = open_set(id);
    if (set) {
        set->placed_ns = session_now();
        probe_set_write_phase(set, SET_PLACED);
    }
    unlock(&sets_lock);
}

bool probing_start(const struct message_probe *request, struct message_probed *answer,
                   struct buffer *unmatched, struct error *error)
{
    struct set_search *search = search_new(0, request->patterns, error);
    // The set is listed first, so that a module that loads during the search is not missed.
    const struct probe_set *set = search ? add_set(request, error) : NULL;
    if (!set) {
        search_free(search);
        return false;
    }
    search->set = last_set;
    bool is_whole = inventory_modules(search_module, search);
    probe_search_list_unmatched(&search->search, buffer_span(&search->patterns), unmatched);

    lock(&sets_lock);
    set = *link_to(search->set);
    *answer = (struct message_probed){
        .matched = set ? set->members.count - set->callee_count + set->left_out.count : 0,
        .unmatched = buffer_span(unmatched)};
    if (is_whole && set && answer->matched && !set->left_out.count)
        answer->set = search->set;
    unlock(&sets_lock);

    struct probe_set *unwanted = answer->set ? NULL : take_set(search->set);
    if (unwanted)
        probe_set_free(unwanted);
    if (answer->set && request->tree_depth) {
        (void)find_callees(answer->set, NULL);
        (void)inventory_modules(search_collectible, &answer->set);
    }
    if (answer->set)
        place(answer->set, request);
    if (answer->set && request->only_lists)
        probing_stop(answer->set);
    search_free(search);
    return is_whole || error_set(error, "the process kept unloading assemblies while its methods "
                                        "were being listed. Try again.");
}

static void write_end(struct probe_set *set, enum probe_set_phase phase)
{
    for (struct member *last = NULL; probe_set_write_some(set, WRITE_FINAL, &last);)
        continue;
    probe_set_write_phase(set, phase);
}

// The set stays listed during the removal, so that its figures are written if the process exits.
static void end(uint64_t id, enum probe_set_phase phase)
{
    lock(&sets_lock);
    struct probe_set *set = open_set(id);
    if (set) {
        set->is_ending = true;
        probe_set_withdraw(set);
    }
    unlock(&sets_lock);
    if (!set)
        return;
    (void)probes_apply_with_progress(id, true, 0);
    set = take_set(id);
    if (!set)
        return;
    write_end(set, phase);
    probe_set_free(set);
}

void probing_stop(uint64_t set)
{
    end(set, SET_ENDED);
}

static void tick_set(uint64_t id)
{
    uint64_t now = session_now();
    bool has_expired = false, is_due = false;
    lock(&sets_lock);
    struct probe_set *set = open_set(id);
    if (set) {
        uint64_t age = now > set->placed_ns ? now - set->placed_ns : 0;
        uint64_t gap = age / 100 < LONGEST_REPORT_GAP_NS ? age / 100 : LONGEST_REPORT_GAP_NS;
        has_expired = set->request.duration_ns && age >= set->request.duration_ns;
        is_due = now >= set->next_report_ns;
        if (is_due)
            set->next_report_ns = now + (gap > REPORT_GAP_NS ? gap : REPORT_GAP_NS);
        probe_set_follow_loads(set, now);
    }
    unlock(&sets_lock);
    if (has_expired)
        end(id, SET_EXPIRED);
    else if (is_due)
        write_probes(id, WRITE_CHANGES);
}

void probing_tick(void)
{
    for (uint64_t id = UINT64_MAX; (id = set_before(id));)
        tick_set(id);
    rejit_apply(NULL, NULL);
}

void probing_start_at_launch(const struct message_probe *request)
{
    struct error error;
    struct set_search *search = search_new(0, request->patterns, &error);
    struct probe_set *set = search ? add_set(request, &error) : NULL;
    if (set) {
        probe_set_place(set);
        set->is_for_launch = true;
        probe_set_write_phase(set, SET_PLACED);
    } else {
        journal_notice(0, error.message);
    }
    search_free(search);
}

// The search of the newest set that is older than `before`.
static struct set_search *next_search(uint64_t before)
{
    struct error error;
    lock(&sets_lock);
    const struct probe_set *set = sets;
    while (set && set->id >= before)
        set = set->next;
    struct set_search *search = set ? search_new(set->id, set->request.patterns, &error) : NULL;
    if (search)
        search->is_for_launch = set->is_for_launch;
    unlock(&sets_lock);
    return search;
}

void probing_module_loaded(const struct module *module)
{
    uint64_t wait_ms = 0;
    bool awaits_others = false;
    struct set_search *search = NULL;
    // An emitted module has no methods yet.
    for (uint64_t before = UINT64_MAX; module->has_metadata && (search = next_search(before));) {
        search->is_new_module = true;
        detours_note_module(module);
        probe_search_module(&search->search, module);
        if (note_for_tree(search->set, module)) {
            awaits_others |= find_callees(search->set, module);
            search->has_found |= awaits_others || probes_count_changes() > 0;
        }
        // The set of the launch is the oldest, and so comes last.
        if (search->has_found)
            wait_ms = search->is_for_launch ? LOADER_WAIT_AT_LAUNCH_MS : LOADER_WAIT_MS;
        before = search->set;
        search_free(search);
    }
    if (!wait_ms)
        return;
    rejit_apply_to_new_module(module, wait_ms);
    if (awaits_others)
        rejit_await_tick(wait_ms);
    // The new probes are written at once, in case the program crashes before the next report.
    for (uint64_t id = UINT64_MAX; (id = set_before(id));)
        write_probes(id, WRITE_CHANGES);
}

void probing_end_with_process(void)
{
    lock(&sets_lock);
    for (struct probe_set *set = sets; set; set = set->next)
        if (set->is_placed)
            write_end(set, SET_ENDED);
    sets = NULL;
    unlock(&sets_lock);
}
