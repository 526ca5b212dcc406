#include "agent/probes/probe.h"

#include "agent/core/lock.h"
#include "agent/core/profiler.h"
#include "agent/runtime/jit_gate.h"
#include "base/arena.h"
#include "base/hash.h"
#include "base/map.h"

#include <stdio.h>

enum {
    MOST_RETRIES = 20,
    MOST_INLINEES = 16384,
    MOST_PROBES = 100000
};

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena memory;
static struct map by_definition; // by the agent's module id, which is never reused, and token
static struct map by_method;     // by the runtime's module id and token; none that is refused
// Methods offered for inlining into dynamic or collectible code, which ReJIT cannot reach.
static struct map inlinees;
static atomic_bool has_forgotten_inlinees;
static atomic_bool has_probes;
// The probes whose level may have to change, the oldest first.
static struct probe *queue, **queue_end = &queue;
static atomic_size_t queue_length;

// Called under the lock.
static void enqueue(struct probe *probe)
{
    if (probe->is_queued)
        return;
    probe->is_queued = true;
    probe->next_queued = NULL;
    *queue_end = probe;
    queue_end = &probe->next_queued;
    queue_length++;
}

static bool copy_text(struct span *to, struct span text)
{
    *to = arena_copy(&memory, text);
    return to->data != NULL;
}

// Called under the lock.
static struct probe *add(const struct module *module, const struct probe *prototype)
{
    struct probe *probe =
        by_definition.count < MOST_PROBES ? arena_allocate(&memory, sizeof *probe) : NULL;
    if (!probe || !copy_text(&probe->name, prototype->name) ||
        !copy_text(&probe->signature, prototype->signature) ||
        !copy_text(&probe->assembly, prototype->assembly))
        return NULL;
    probe->id = probe->tree.probe = by_definition.count + 1;
    probe->token = prototype->token;
    probe->plan = prototype->plan;
    probe->slow_floor_ns = UINT64_MAX;
    if (!probe->plan.refusal) {
        uint64_t key = hash_pair(module->runtime_id, probe->token);
        probe->module = module;
        probe->is_in_generated_code = map_find(&inlinees, key) != NULL;
        has_probes = true;
        if (!map_put(&by_method, key, probe) ||
            (probe->plan.move_next &&
             !map_put(&by_method, hash_pair(module->runtime_id, probe->plan.move_next), probe)))
            return NULL;
    }
    return map_put(&by_definition, hash_pair(module->id, probe->token), probe) ? probe : NULL;
}

struct probe *probe_get(const struct module *module, uint32_t token, struct span name,
                        struct span signature)
{
    struct probe prototype = {
        .token = token,
        .plan = probe_plan_make(module, token),
        .name = name,
        .signature = signature,
        .assembly = module_assembly_name(module),
    };
    lock(&table_lock);
    struct probe *probe = map_get(&by_definition, hash_pair(module->id, token));
    if (!probe)
        probe = add(module, &prototype);
    unlock(&table_lock);
    return probe;
}

uint64_t probe_id_of(const struct module *module, uint32_t token)
{
    lock(&table_lock);
    const struct probe *probe = map_get(&by_definition, hash_pair(module->id, token));
    unlock(&table_lock);
    return probe ? probe->id : 0;
}

struct probe *probe_find(module_id module, uint32_t token)
{
    if (!has_probes)
        return NULL;
    lock(&table_lock);
    struct probe *probe = map_get(&by_method, hash_pair(module, token));
    unlock(&table_lock);
    return probe;
}

// Called under the lock.
static enum probe_level highest_use(const struct probe *probe)
{
    enum probe_level level = LEVEL_SLOW_CALLS;
    while (level > LEVEL_OFF && !probe->users[level])
        level--;
    return level;
}

bool probe_is_in_use(const struct probe *probe)
{
    lock(&table_lock);
    bool is_in_use = highest_use(probe) != LEVEL_OFF;
    unlock(&table_lock);
    return is_in_use;
}

bool probe_add_user(struct probe *probe, enum probe_level level, bool *has_history)
{
    lock(&table_lock);
    *has_history = highest_use(probe) != LEVEL_OFF;
    if (!*has_history) {
        probe->failure = (struct probe_failure){0};
        probe->retries = 0;
        probe->counts_in_place = probe->was_patched = false;
        if (probe->figures)
            figures_clear(probe->figures);
        else
            probe->figures = figures_new();
    }
    bool is_added = probe->figures != NULL;
    probe->users[level] += is_added;
    enqueue(probe);
    unlock(&table_lock);
    return is_added;
}

void probe_remove_user(struct probe *probe, enum probe_level level)
{
    lock(&table_lock);
    probe->users[level]--;
    enqueue(probe);
    unlock(&table_lock);
}

void probe_fail(struct probe *probe, enum probe_cause cause, hresult status, const char *detail)
{
    lock(&table_lock);
    if (!probe->failure.cause) {
        probe->failure = (struct probe_failure){.cause = cause, .status = status};
        (void)snprintf(probe->failure.detail, sizeof probe->failure.detail, "%s", detail);
    }
    enqueue(probe);
    unlock(&table_lock);
}

void probe_drop(struct probe *probe, enum probe_cause cause)
{
    probe->level = LEVEL_OFF;
    probe_fail(probe, cause, S_OK, "");
}

bool probe_retry(struct probe *probe)
{
    lock(&table_lock);
    bool may_retry = probe->retries++ < MOST_RETRIES;
    probe->wants_retry = may_retry;
    enqueue(probe);
    unlock(&table_lock);
    return may_retry;
}

void probe_request_again(struct probe *probe)
{
    lock(&table_lock);
    probe->wants_retry = true;
    enqueue(probe);
    unlock(&table_lock);
}

struct probe_failure probe_failure(const struct probe *probe)
{
    lock(&table_lock);
    struct probe_failure failure = probe->failure;
    unlock(&table_lock);
    return failure;
}

// Whether the runtime cannot recompile the method at all. Then there is nothing to restore, and
// asking for that would only repeat the runtime's error.
static bool is_beyond_rejit(const struct probe *probe)
{
    return !probe->module->has_metadata ||
           !tables_has(&probe->module->metadata.tables, probe->token) ||
           probe->failure.status == CORPROF_E_MODULE_IS_ENC;
}

// Called under the lock.
static int wanted_level(const struct probe *probe)
{
    return probe->failure.cause ? LEVEL_OFF : (int)highest_use(probe);
}

// A probe never goes down a level while it is used: recompiling would cost more than it saves.
static struct probe_change take_change(struct probe *probe)
{
    int before = probe->level;
    int wanted = wanted_level(probe);
    bool joins_tree = probe->tree.role && !probe->has_tree_code;
    bool goes_up = wanted > before || (wanted && (probe->wants_retry || joins_tree));
    struct probe_change change = {.probe = probe, .is_rewrite = goes_up, .is_first = !before};
    probe->wants_retry = false;
    if (!goes_up && (wanted || !before))
        return change;
    probe->has_tree_code = goes_up && probe->tree.role;
    probe->level = wanted;
    if (!goes_up && probe->failure.cause == CAUSE_STATUS && is_beyond_rejit(probe))
        return change;
    module_id module = probe->module->runtime_id;
    change.methods[change.count++] = (struct method_ref){module, probe->token};
    if (probe->plan.move_next)
        change.methods[change.count++] = (struct method_ref){module, probe->plan.move_next};
    return change;
}

bool probes_take_change(const struct module *module, struct probe_change *change)
{
    lock(&table_lock);
    struct probe **link = &queue;
    while (*link && module && (*link)->module != module)
        link = &(*link)->next_queued;
    struct probe *probe = *link;
    if (probe) {
        *link = probe->next_queued;
        queue_end = *link ? queue_end : link;
        queue_length--;
        probe->is_queued = false;
        *change = take_change(probe);
    }
    unlock(&table_lock);
    return probe != NULL;
}

size_t probes_count_changes(void)
{
    return queue_length;
}

bool probes_are_wanted(void)
{
    bool is_wanted = false;
    lock(&table_lock);
    for (struct map_slot *slot = NULL; !is_wanted && (slot = map_next(&by_method, slot));)
        is_wanted = wanted_level(slot->pointer) != LEVEL_OFF;
    unlock(&table_lock);
    return is_wanted;
}

bool probes_have_forgotten_inlinees(void)
{
    return has_forgotten_inlinees;
}

bool probes_forbid_inlining(module_id module, uint32_t token, bool caller_is_generated)
{
    if (jit_gate_forbids_inlining())
        return true;
    if (!has_probes && !caller_is_generated)
        return false;
    uint64_t key = hash_pair(module, token);
    lock(&table_lock);
    struct probe *probe = map_get(&by_method, key);
    // On a runtime that can crash when the ban is lifted after a revert, the ban stays for good.
    // The exception is a deep recursion, which may fit its stack only with the inlining. There the
    // JIT gate is the only protection.
    bool is_forbidden = probe && probe->failure.cause != CAUSE_DEEP &&
                        (probe->level || highest_use(probe) ||
                         (probe->figures && profiler_runtime()->crashes_on_inlining_after_revert));
    if (caller_is_generated && !is_forbidden) {
        if (probe)
            probe->is_in_generated_code = true;
        else if (!map_find(&inlinees, key) &&
                 (inlinees.count >= MOST_INLINEES || !map_insert(&inlinees, key)))
            has_forgotten_inlinees = true;
    }
    unlock(&table_lock);
    return is_forbidden;
}
