#include "agent/probes/rejit.h"

#include "agent/core/degradation.h"
#include "agent/core/profiler.h"
#include "agent/core/worker.h"
#include "agent/hooks/hooks.h"
#include "agent/jit/active_jits.h"
#include "agent/probes/pending_reverts.h"
#include "agent/probes/probe_il.h"
#include "agent/probes/probe_tasks.h"
#include "agent/probes/rejit_errors.h"
#include "agent/probes/rejit_requests.h"
#include "agent/runtime/detours.h"
#include "agent/runtime/emitter.h"
#include "agent/runtime/jit_gate.h"

#include <stdlib.h>

enum {
    BATCH_WAIT_MS = 20000,
    STOP_WAIT_MS = 10000
};

// What the housekeeping thread and the worker share. It is static because a job may outlast the
// wait for it.
static struct {
    atomic_size_t left; // a retry joins the end of the queue, and must wait for the next tick
    atomic_bool has_reverts_left;
} run;

// A probe would never run behind another library's jump. Besides, that library knows only the
// method's newest code, and after a revert could no longer change its patch.
static bool is_refused_for_patch(const struct probe_change *change)
{
    for (size_t i = 0; i < change->count; i++) {
        if (!detour_is_on(change->methods[i].module, change->methods[i].token))
            continue;
        if (change->is_first)
            probe_drop(change->probe, CAUSE_PATCHED);
        else
            change->probe->was_patched = true;
        return true;
    }
    return false;
}

// Makes the requests for the next probe, of a module that is loading or of any. False if there is
// none. Without `reverts`, a method does not get its first code back, because that may hold a copy
// of a method that is still probed or hooked.
static bool apply_next(const struct module *new_module, bool reverts)
{
    struct probe_change change;
    if (!probes_take_change(new_module, &change))
        return false;
    if (change.is_rewrite && !new_module && is_refused_for_patch(&change))
        return true;
    // The level is off by now, so a compilation that begins after this gets no probe.
    bool has_run =
        !change.is_rewrite && change.count && atomic_exchange(&change.probe->has_code, false);
    for (size_t i = 0; i < change.count; i++) {
        if (change.is_rewrite)
            request_with_inliners(change.methods[i]);
        else if (!has_run)
            pending_revert_add_idle(change.methods[i]);
        else if (reverts)
            revert_method(change.methods[i]);
        else
            pending_revert_add(change.methods[i]);
    }
    return true;
}

static void apply_batch(void *unused)
{
    (void)unused;
    bool reverts = !pending_reverts_must_wait();
    uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + BATCH_NS;
    while (run.left && clock_ns(CLOCK_MONOTONIC) < deadline)
        run.left = apply_next(NULL, reverts) ? run.left - 1 : 0;
    run.has_reverts_left = !run.left && reverts && pending_reverts_run_batch();
    if (!run.left && !probes_are_wanted())
        tasks_forget();
}

void rejit_apply(rejit_progress *tell, void *context)
{
    size_t total = probes_count_changes();
    run.left = total;
    while (total && !profiler_is_shutting_down()) {
        jit_gate_shut();
        bool is_done = worker_call_within(apply_batch, NULL, BATCH_WAIT_MS);
        jit_gate_open();
        if (!is_done)
            degradation_note(DEGRADATION_PROBES);
        if (!is_done || (!run.left && !run.has_reverts_left))
            return;
        if (tell && !tell(context, total - run.left, total))
            return;
        jit_gate_rest();
    }
}

// The JIT may be what loads the module. It stands still meanwhile, so the gate need not wait for
// it.
void rejit_await_tick(uint64_t wait_ms)
{
    bool is_compiling = active_jits_innermost(thread_if_known()) != NULL;
    if (is_compiling)
        jit_gate_leave();
    for (uint64_t ms = 0; ms < wait_ms && (probes_count_changes() || run.left); ms++)
        (void)nanosleep(&(struct timespec){.tv_nsec = NS_PER_MS}, NULL);
    if (is_compiling)
        jit_gate_enter();
}

// The types of a new module are not loaded, so the runtime has little to do and needs no pauses.
static void apply_to_module(void *module)
{
    for (size_t left = probes_count_changes(); left && apply_next(module, false);)
        left--;
}

void rejit_apply_to_new_module(const struct module *module, uint64_t wait_ms)
{
    // The job only compares the pointer, so the module may unload before an overdue one runs.
    if (!worker_call_within(apply_to_module, (void *)module, wait_ms))
        degradation_note(DEGRADATION_PROBES);
}

// Gives hooked methods and their inliners their first code back, but for those that another
// library has patched.
static void revert_all(UNUSED void *argument)
{
    hooks_withdraw(revert_method);
    // Probes are left in the queue only if the worker was too late for their removal.
    while (!probes_are_wanted() && apply_next(NULL, true))
        continue;
    while (!profiler_is_shutting_down() && pending_reverts_run_batch())
        jit_gate_rest();
}

static hresult give_probed_body(struct probe *probe, uint32_t token, enum probe_level level,
                                struct clr_function_control *control)
{
    struct buffer body = {0};
    struct buffer map = {0};
    struct error *error = malloc(sizeof *error);
    hresult status = error ? S_OK : E_OUTOFMEMORY;
    if (error && probe_rewrite(probe, token, level, &body, &map, error))
        status = control_set_body(control, buffer_span(&body), buffer_span(&map));
    else if (error)
        probe_fail(probe, CAUSE_REWRITE, S_OK, error->message);
    free(error);
    buffer_free(&body);
    buffer_free(&map);
    return status;
}

// It answers for every method that has no hook.
static bool give_body(struct method_ref method, struct clr_function_control *control,
                      hresult *status)
{
    uint32_t token = method.token;
    struct probe *probe = probe_find(method.module, token);
    // The flag is set before the level is read again, so that a removal either sees the flag or is
    // seen here.
    if (probe && probe->level)
        probe->has_code = true;
    enum probe_level level = probe ? (enum probe_level)probe->level : LEVEL_OFF;
    if (level)
        *status = give_probed_body(probe, token, level, control);
    else
        *status = give_unprobed_body(method.module, token, control);
    return true;
}

static void stop(void)
{
    (void)worker_call_within(revert_all, NULL, STOP_WAIT_MS);
}

static void compilation_described(struct active_jit *jit)
{
    if (jit->row.kind == KIND_METHOD && jit->module)
        jit->probe = probe_find(jit->module, (uint32_t)jit->row.token);
    if (jit->probe && jit->probe->level && jit->collectible_module)
        rejit_note_collectible(jit->probe, buffer_span(&jit->name));
}

static void compilation_failed(const struct active_jit *jit)
{
    if (jit->probe && jit->version && jit->probe->level)
        probe_fail(jit->probe, CAUSE_JIT_REJECTED, S_OK, "");
}

const struct feature rejit_feature = {
    .events_always.low = ENABLE_REJIT,
    .stop = stop,
    .compilation_described = compilation_described,
    .compilation_failed = compilation_failed,
    .forbids_inlining = probes_forbid_inlining,
    .give_body = give_body,
    .rejit_failed = rejit_error,
};
