#include "agent/probes/pending_reverts.h"

#include "agent/core/lock.h"
#include "agent/core/profiler.h"
#include "agent/core/worker.h"
#include "agent/hooks/hooks.h"
#include "agent/probes/rejit_requests.h"
#include "agent/runtime/detours.h"
#include "agent/runtime/emitter.h"
#include "agent/runtime/method_shape.h"
#include "base/hash.h"
#include "base/map.h"
#include "cil/rewrite.h"
#include "metadata/method_result.h"

#include <poll.h>
#include <stdlib.h>

enum {
    REVERT_WAIT_MS = 200,
    SWEEP_PAUSE_MS = 2 * BATCH_NS / NS_PER_MS,
    SWEEP_WAIT_MS = 20000
};

static pthread_mutex_t lists_lock = PTHREAD_MUTEX_INITIALIZER;
static struct map present;
// Both are of struct method_ref, and may name methods that have left since.
static struct buffer running, idle;
static atomic_bool is_sweeping;

static uint64_t key_of(struct method_ref method)
{
    return hash_pair(method.module, method.token);
}

static void note(struct method_ref method, struct buffer *list)
{
    lock(&lists_lock);
    struct map_slot *slot = map_insert(&present, key_of(method));
    if (slot && slot->pointer != list) {
        slot->pointer = list;
        buffer_append(list, &method, sizeof method);
    }
    unlock(&lists_lock);
}

static void forget(struct method_ref method)
{
    lock(&lists_lock);
    (void)map_remove(&present, key_of(method));
    unlock(&lists_lock);
}

bool pending_reverts_include(struct method_ref method)
{
    lock(&lists_lock);
    bool is_present = map_find(&present, key_of(method)) != NULL;
    unlock(&lists_lock);
    return is_present;
}

static hresult give_optimised_body(const struct module *module, uint32_t token,
                                   struct clr_function_control *control)
{
    struct method_body original;
    struct buffer body = {0};
    struct buffer map = {0};
    const struct il_additions additions = {
        .optimised_as = token,
        .may_get_async_version = method_may_get_async_version(&module->metadata, token),
    };
    bool is_written = module_method_body(module, token, &original) &&
                      il_rewrite(&original, &additions, &body, &map);
    hresult status =
        is_written ? control_set_body(control, buffer_span(&body), buffer_span(&map)) : S_OK;
    buffer_free(&body);
    buffer_free(&map);
    return status;
}

static void revert_and_free(void *method)
{
    request_send(REQUEST_REVERT, *(struct method_ref *)method);
    free(method);
}

// The runtime recompiles inliners without asking, and their new code would lack a patch that no
// library renews. So a patched inliner is reverted at once. After compiling, the runtime looks
// again which version is wanted, so no call misses the patch. This needs a probe to be in place,
// because only then have the modules been searched for a patching library.
static bool returns_to_patch(struct method_ref method)
{
    if (detours_are_renewed() || !detour_is_on(method.module, method.token) || !probes_are_wanted())
        return false;
    struct method_ref *copy = malloc(sizeof *copy);
    if (!copy)
        return false;
    *copy = method;
    (void)worker_call_within(revert_and_free, copy, REVERT_WAIT_MS);
    return true;
}

hresult give_unprobed_body(module_id module, uint32_t token, struct clr_function_control *control)
{
    // The runtime can also name a module that is not the method's.
    const struct module *known = module_find(module);
    if (!known || known->flags & IMAGE_COLLECTIBLE || !known->has_metadata ||
        !tables_has(&known->metadata.tables, token) || hooks_cover(module, token) ||
        returns_to_patch((struct method_ref){module, token}))
        return S_OK;
    // Where a patch may be hidden, this compilation is itself the revert.
    if (pending_reverts_must_wait() || !detour_may_be_hidden(module, token))
        note((struct method_ref){module, token}, &running);
    // A new version starts at tier 0, which has larger frames than the optimised code that it
    // replaces, and makes no tail calls. A recursion that fitted the stack might no longer.
    const struct probe *probe = probe_find(module, token);
    bool may_go_deep = (probe && probe->has_gone_deep) || method_may_recurse(known, token);
    return may_go_deep ? give_optimised_body(known, token, control) : S_OK;
}

// A patched method keeps the code that it has, in which the patch's jump precedes any probe.
static bool is_patched(struct method_ref method)
{
    if (!detour_is_on(method.module, method.token))
        return false;
    struct probe *probe = probe_find(method.module, method.token);
    if (probe)
        probe->was_patched = true;
    return true;
}

void pending_revert_add(struct method_ref method)
{
    note(method, &running);
    if (!is_patched(method))
        request_send(REQUEST_ALONE, method);
}

void pending_revert_add_idle(struct method_ref method)
{
    note(method, &idle);
}

// Patching libraries patch a method again whenever it is compiled. So new code is safe where a
// patch cannot be seen, or has come between the check and the revert.
void revert_method(struct method_ref method)
{
    forget(method);
    if (is_patched(method))
        return;
    bool may_be_patched = detour_may_be_hidden(method.module, method.token);
    if (!may_be_patched)
        request_send(REQUEST_REVERT, method);
    if (may_be_patched || is_patched(method))
        request_send(REQUEST_ALONE, method);
}

bool pending_reverts_must_wait(void)
{
    return probes_are_wanted() || (profiler_is_attached() && hooks_are_placed());
}

static bool take(struct buffer *list, struct method_ref *method)
{
    bool is_taken = false;
    lock(&lists_lock);
    while (!is_taken && list->size) {
        size_t rest = list->size - sizeof *method;
        memcpy(method, list->data + rest, sizeof *method);
        buffer_truncate(list, rest);
        is_taken = map_get(&present, key_of(*method)) == list;
    }
    if (!list->size)
        buffer_free(list);
    unlock(&lists_lock);
    return is_taken;
}

// False if the list ran out before the time did.
static bool revert_until(struct buffer *list, uint64_t deadline)
{
    for (struct method_ref method; take(list, &method);) {
        revert_method(method);
        if (clock_ns(CLOCK_MONOTONIC) >= deadline)
            return true;
    }
    return false;
}

static void sweep_batch(void *unused)
{
    (void)unused;
    uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + BATCH_NS;
    is_sweeping = !profiler_is_shutting_down() && !pending_reverts_must_wait() &&
                  (revert_until(&running, deadline) || revert_until(&idle, deadline));
}

// Most methods of a wide probe are never called, and reverting them all takes seconds. A thread of
// its own keeps the client, and the worker's other jobs, from waiting for that.
static void *sweep(void *unused)
{
    own_thread_set_name("jitledger-sweep");
    while (is_sweeping) {
        (void)poll(NULL, 0, SWEEP_PAUSE_MS);
        (void)worker_call_within(sweep_batch, NULL, SWEEP_WAIT_MS);
    }
    return unused;
}

bool pending_reverts_run_batch(void)
{
    uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + BATCH_NS;
    if (revert_until(&running, deadline))
        return true;
    if (revert_until(&idle, deadline) && !atomic_exchange(&is_sweeping, true) &&
        !own_thread_start(sweep))
        is_sweeping = false;
    return false;
}
