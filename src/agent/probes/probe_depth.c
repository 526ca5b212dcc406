#include "agent/probes/probe_depth.h"

#include "agent/core/profiler.h"
#include "agent/core/thread.h"
#include "agent/core/worker.h"
#include "agent/probes/pending_reverts.h"
#include "agent/probes/rejit_requests.h"
#include "agent/runtime/detours.h"

#include <stdlib.h>

enum {
    STEPS_PER_STACK = 32,
    SMALLEST_STEP = 16 * 1024,
    FRAMES_WALKED = 512,
    REPEATS_OF_A_RECURSION = 8,
    MOST_IN_CYCLE = FRAMES_WALKED / REPEATS_OF_A_RECURSION,
    WORKER_WAIT_MS = 200
};

// For each thread, the address at which its stack was last looked at, or 0.
static struct thread_part last_look = {.size = sizeof(uintptr_t)};
static atomic_uint_fast64_t reverts;

void depth_init(void)
{
    thread_part_add(&last_look);
}

bool depth_has_grown(void)
{
    return depth_has_grown_on(thread_current());
}

bool depth_has_grown_on(const struct thread *thread)
{
    uintptr_t here = (uintptr_t)CURRENT_NATIVE_FRAME();
    if (!thread || here < thread->stack_low || here >= thread->stack_high)
        return false;
    uintptr_t step = (thread->stack_high - thread->stack_low) / STEPS_PER_STACK;
    step = step < SMALLEST_STEP ? SMALLEST_STEP : step;
    uintptr_t *mark = thread_part_of(thread, &last_look);
    uintptr_t last = *mark;
    bool has_grown = here + step < (last ? last : thread->stack_high);
    // The mark follows a stack that has shrunk, so that the next recursion is noticed as early.
    if (has_grown || (last && here > last + step))
        *mark = here;
    return has_grown;
}

struct walk {
    function_id functions[FRAMES_WALKED];
    size_t count;
};

static hresult take_frame(function_id function, UNUSED uintptr_t ip, UNUSED uintptr_t frame_info,
                          UNUSED uint32_t context_size, UNUSED const uint8_t *context, void *client)
{
    struct walk *walk = client;
    if (function)
        walk->functions[walk->count++] = function;
    return walk->count < FRAMES_WALKED ? S_OK : S_FALSE;
}

// The methods of a recursion that run code of the agent's making.
struct cycle {
    const struct probe *caller; // the probe that noticed it
    struct method_ref methods[MOST_IN_CYCLE];
    size_t count;
    size_t length; // with the methods that the agent has not touched
};

static struct probe *placed_probe(struct method_ref method)
{
    struct probe *probe = probe_find(method.module, method.token);
    return probe && probe->level ? probe : NULL;
}

static void find_cycle(struct walk *walk, struct cycle *cycle)
{
    for (size_t i = 0; i < walk->count; i++) {
        function_id function = walk->functions[i];
        size_t repeats = 0;
        for (size_t later = i; function && later < walk->count; later++) {
            if (walk->functions[later] == function) {
                walk->functions[later] = 0;
                repeats++;
            }
        }
        if (repeats < REPEATS_OF_A_RECURSION)
            continue;
        cycle->length++;
        // This form of the question is one of the few that are answered outside a callback.
        struct method_ref method = {0};
        if (clr_get_function_info2(profiler_info(), function, 0, NULL, &method.module,
                                   &method.token, 0, NULL, NULL) >= 0 &&
            (placed_probe(method) || pending_reverts_include(method)))
            cycle->methods[cycle->count++] = method;
    }
}

// Counting in place adds nothing to a frame. But a probed method is not inlined, so where one may
// have been, the recursion can have more or larger frames than it had.
static bool can_count(const struct cycle *cycle)
{
    bool is_caller_in_cycle = false;
    for (size_t i = 0; i < cycle->count; i++) {
        const struct probe *probe = placed_probe(cycle->methods[i]);
        if (!probe || probe->plan.move_next || (cycle->length > 1 && probe->plan.can_be_inlined))
            return false;
        is_caller_in_cycle |= probe == cycle->caller;
    }
    return is_caller_in_cycle || !cycle->caller->plan.can_be_inlined;
}

static void count_only(struct method_ref method)
{
    struct probe *probe = placed_probe(method);
    if (probe && !detour_is_on(method.module, method.token) &&
        !atomic_exchange(&probe->counts_in_place, true))
        request_send(REQUEST_ALONE, method);
}

static void take_out(struct method_ref method)
{
    struct probe *probe = placed_probe(method);
    if (probe)
        probe_drop(probe, CAUSE_DEEP);
    revert_method(method);
    if (probe && probe->plan.move_next) {
        method.token = method.token == probe->token ? probe->plan.move_next : probe->token;
        revert_method(method);
    }
}

// It needs no JIT gate: a probed method is never being inlined, and a revert asks for no new code.
static void reduce_probes(void *argument)
{
    struct cycle *cycle = argument;
    bool counts = can_count(cycle);
    reverts += !counts;
    for (size_t i = 0; i < cycle->count; i++) {
        struct probe *probe = probe_find(cycle->methods[i].module, cycle->methods[i].token);
        if (probe)
            probe->has_gone_deep = true;
        if (counts)
            count_only(cycle->methods[i]);
        else
            take_out(cycle->methods[i]);
    }
    free(cycle);
}

void depth_check_recursion(const struct probe *caller)
{
    struct walk *walk = calloc(1, sizeof *walk);
    struct cycle *cycle = calloc(1, sizeof *cycle);
    if (walk && cycle) {
        cycle->caller = caller;
        (void)clr_do_stack_snapshot(profiler_info(), 0, take_frame, 0, walk, NULL, 0);
        find_cycle(walk, cycle);
    }
    free(walk);
    // If the worker is late, the thread goes on, and waits again a step further down.
    if (cycle && cycle->count)
        (void)worker_call_within(reduce_probes, cycle, WORKER_WAIT_MS);
    else
        free(cycle);
}

uint64_t depth_reverts(void)
{
    return reverts;
}
