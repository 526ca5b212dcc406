#include "agent/hooks/hooks.h"

#include "agent/core/profiler.h"
#include "agent/core/session_state.h"
#include "agent/core/worker.h"
#include "agent/hooks/hook_il.h"
#include "agent/jit/active_jit.h"
#include "agent/jit/active_jits.h"
#include "agent/jit/creations.h"
#include "agent/journal/journal.h"
#include "agent/runtime/detours.h"
#include "agent/runtime/emitter.h"
#include "agent/runtime/inventory.h"
#include "agent/runtime/jit_gate.h"

#include <stdio.h>

// A request made while a module loads has been seen to deadlock, so the loader does not wait long.
enum {
    LOADER_WAIT_MS = 1000,
    CLIENT_WAIT_MS = 10000
};

enum {
    MISSES_WORTH_A_NOTICE = 20
};

static struct hook_site sites[HOOK_COUNT];
static _Atomic(const struct module *) noted[HOOK_COUNT]; // at each assembly's first row
static atomic_bool is_found[HOOK_COUNT]; // publishes the site, which then never changes
static atomic_bool is_hooked[HOOK_COUNT];
static bool is_tried[HOOK_COUNT]; // only the worker touches this
static atomic_bool are_placed;
static atomic_uint_fast64_t missed_creations; // in this session

// Says in the recording that there are no hooks, and why.
static void give_up(const char *reason)
{
    char text[512];
    are_placed = false;
    creations_note_unseen();
    (void)snprintf(text, sizeof text,
                   "True creators and IL tokens of dynamic methods are off: %s. Each method's "
                   "site is where it was first used, which may not be where it was made.",
                   reason);
    journal_notice(FEATURE_HOOKS, text);
}

// Counts the dynamic methods whose construction no hook saw. A few are always made just before the
// hooks are placed, and the mark on their rows is enough. Many get a notice, once a session.
static void compilation_described(struct active_jit *jit)
{
    bool was_missed =
        jit->row.kind == KIND_DYNAMIC && jit->row.flags & COMPILED_CREATOR_IS_FIRST_USE;
    if (was_missed && are_placed && ++missed_creations == MISSES_WORTH_A_NOTICE)
        journal_minor_notice("Some dynamic methods were not seen being made: they were made before "
                             "the recording began, or by code that has been running since then. "
                             "Their site is where they were first used, and is marked so.");
}

static bool is_in_core_library(const struct hook *hook)
{
    return strcmp(hook->assembly, CORE_LIBRARY) == 0;
}

static void report_failure(const struct hook *hook, const char *what, hresult status)
{
    char text[256];
    int length = snprintf(text, sizeof text, "%s %s.%s", what, hook->type, hook->method);
    if (status != S_OK && length > 0 && (size_t)length < sizeof text)
        (void)snprintf(text + length, sizeof text - (size_t)length, " (0x%08X)", (unsigned)status);
    if (hook->is_essential && is_in_core_library(hook)) {
        give_up(text);
        return;
    }
    char notice[sizeof text + 64];
    (void)snprintf(
        notice, sizeof notice, "%s: %s.",
        is_in_core_library(hook) ? "A minor hook is missing" : "Regex patterns are unknown", text);
    journal_notice(0, notice);
}

// Takes the assembly's rows of the table, which are adjacent. False if an essential one is missing.
static bool find_sites(size_t first, size_t end, const struct module *module)
{
    struct hook_tokens tokens = {0};
    if (is_in_core_library(&hook_table[first]) && !hook_tokens_find(&module->metadata, &tokens)) {
        give_up("this runtime's core library lacks members that the hooks use");
        return false;
    }
    for (size_t i = first; i < end; i++) {
        const struct hook *hook = &hook_table[i];
        bool has_same_type = i > first && strcmp(hook->type, hook_table[i - 1].type) == 0;
        sites[i] = (struct hook_site){hook, module, has_same_type ? sites[i - 1].type : 0,
                                      .tokens = tokens};
        if (hook_site_find(&sites[i]))
            continue;
        sites[i].method = 0;
        // A trimmed program lacks the methods that it does not use.
        if (hook->is_essential && sites[i].type)
            report_failure(hook, "this runtime has no method like", S_OK);
        if (hook->is_essential)
            return false;
    }
    return true;
}

struct method_list {
    module_id modules[HOOK_COUNT];
    uint32_t methods[HOOK_COUNT];
    uint32_t count;
};

static struct method_list list_sites(size_t first, size_t end)
{
    struct method_list list = {.count = 0};
    for (size_t i = first; i < end; i++) {
        if (!is_hooked[i])
            continue;
        list.modules[list.count] = sites[i].module->runtime_id;
        list.methods[list.count++] = sites[i].method;
    }
    return list;
}

// A hook would not run behind another library's patch, and its removal would remove the patch too.
// False if that leaves out an essential one.
static bool leave_out_patched(size_t first, size_t end)
{
    bool has_essentials = true;
    for (size_t i = first; i < end; i++) {
        if (!is_hooked[i] || !detour_is_on(sites[i].module->runtime_id, sites[i].method))
            continue;
        report_failure(&hook_table[i], "another library has patched", S_OK);
        is_hooked[i] = false;
        has_essentials &= !hook_table[i].is_essential;
    }
    for (size_t i = first; !has_essentials && i < end; i++)
        is_hooked[i] = false;
    return has_essentials;
}

static void place_assembly(size_t first, const struct module *module)
{
    size_t end = first + 1;
    while (end < HOOK_COUNT && strcmp(hook_table[end].assembly, hook_table[first].assembly) == 0)
        end++;
    bool is_first_time = first < HOOK_COUNT && !is_found[first];
    if (is_first_time && !find_sites(first, end, module))
        return;
    for (size_t i = first; i < end; i++) {
        is_hooked[i] = sites[i].method != 0;
        is_found[i] = sites[i].method != 0;
    }
    bool has_run = profiler_is_attached() && !session_is_open();
    if (has_run && !leave_out_patched(first, end))
        return;
    // From here on the hooked methods are not inlined. .NET 8 crashes if a request meets a
    // compilation that is inlining its target, so the compilations under way must end first.
    if (is_first_time && has_run)
        active_jits_wait_for_current();

    if (is_in_core_library(&hook_table[first]))
        are_placed = true;
    struct method_list list = list_sites(first, end);
    // Code that was optimised before the session may hold a copy of a hooked method. The runtime
    // keeps a list of such callers. The gate keeps the JIT from inlining one of them meanwhile.
    hresult status = E_FAIL;
    if (has_run) {
        jit_gate_shut();
        status = clr_request_rejit_with_inliners(profiler_info(),
                                                 REJIT_BLOCK_INLINING | REJIT_INLINING_CALLBACKS,
                                                 list.count, list.modules, list.methods);
        jit_gate_open();
    }
    if (status != S_OK)
        status = clr_request_rejit(profiler_info(), list.count, list.modules, list.methods);
    if (status != S_OK)
        report_failure(&hook_table[first], "the runtime refused to recompile", status);
}

static void place(void *unused)
{
    (void)unused;
    for (size_t i = 0; i < HOOK_COUNT && session_has(FEATURE_HOOKS); i++) {
        const struct module *module = noted[i];
        if (module && !is_tried[i]) {
            is_tried[i] = true;
            place_assembly(i, module);
        }
    }
}

void hooks_withdraw(void (*revert)(struct method_ref method))
{
    are_placed = false;
    missed_creations = 0;
    for (size_t i = 0; i < HOOK_COUNT; i++)
        if (atomic_exchange(&is_hooked[i], false))
            revert((struct method_ref){sites[i].module->runtime_id, sites[i].method});
    memset(is_tried, 0, sizeof is_tried);
}

// Returns whether the module is one that has hooks, and is new.
static bool note_module(const struct module *module)
{
    if (!module->has_metadata || module->flags & IMAGE_COLLECTIBLE)
        return false;
    struct span assembly = image_assembly_name(&module->metadata);
    const struct module *none = NULL;
    for (size_t i = 0; i < HOOK_COUNT; i++)
        if (span_is(assembly, hook_table[i].assembly))
            return atomic_compare_exchange_strong(&noted[i], &none, module);
    return false;
}

// Hooks every noted module that is not hooked yet.
static void place_noted(void)
{
    uint64_t limit_ms = session_is_open() ? LOADER_WAIT_MS : CLIENT_WAIT_MS;
    if (!session_has(FEATURE_HOOKS) || worker_call_within(place, NULL, limit_ms))
        return;
    creations_note_unseen();
    journal_notice(0, "The agent's hooks were not placed in time, so some dynamic methods may "
                      "lack their creator or their regex pattern.");
}

bool hooks_are_placed(void)
{
    return are_placed;
}

// The runtime can call back about methods that nobody asked for, even with a wrong module.
static const struct hook_site *site_of(module_id module, uint32_t token)
{
    for (size_t i = 0; i < HOOK_COUNT; i++)
        if (is_found[i] && sites[i].method == token && sites[i].module->runtime_id == module)
            return &sites[i];
    return NULL;
}

bool hooks_cover(module_id module, uint32_t token)
{
    return site_of(module, token) != NULL;
}

static bool give_body(struct method_ref method, struct clr_function_control *control,
                      hresult *status)
{
    const struct hook_site *site = site_of(method.module, method.token);
    if (!site || !is_hooked[site - sites])
        return false;
    struct buffer body = {0};
    struct buffer map = {0};
    // After a failure the original IL runs, and the runtime reports the status as a ReJITError.
    *status = hook_site_rewrite(site, &body, &map)
                  ? control_set_body(control, buffer_span(&body), buffer_span(&map))
                  : E_FAIL;
    buffer_free(&body);
    buffer_free(&map);
    return true;
}

void hooks_refused(module_id module, uint32_t token, UNUSED function_id function, hresult status)
{
    const struct hook_site *site = site_of(module, token);
    if (site)
        report_failure(site->hook, "the runtime refused to recompile", status);
}

static bool note_earlier_module(UNUSED void *context, struct module *module)
{
    detours_note_module(module);
    (void)note_module(module);
    return true;
}

// After an attach the hooks are placed before the session opens, so that every dynamic method from
// the first record on has its creator.
static void start(void)
{
    if (!session_has(FEATURE_HOOKS))
        give_up(session_was_asked_for(FEATURE_HOOKS)
                    ? "another profiler is loaded, and only that one may recompile methods"
                    : "the hooks were turned off");
    if (!profiler_is_attached())
        return;
    (void)inventory_modules(note_earlier_module, NULL);
    place_noted();
    if (!modules_core_library() && session_has(FEATURE_HOOKS))
        give_up("the runtime did not list its modules");
}

static void module_loaded(const struct module *module)
{
    if (note_module(module) && session_is_open())
        place_noted();
}

// An inlined copy of a hooked method would run without the hook.
static bool forbids_inlining(module_id module, uint32_t token, UNUSED bool caller_is_generated)
{
    return hooks_cover(module, token);
}

// The exception may leave the regex compiler without passing the hook at its end.
static void exception_thrown(struct thread *thread, UNUSED const struct native_frame *callback)
{
    hook_calls_forget_pattern(thread);
}

const struct feature hooks_feature = {
    .events_always.low = ENABLE_REJIT,
    .init = hook_calls_init,
    .start = start,
    .module_loaded = module_loaded,
    .compilation_described = compilation_described,
    .forbids_inlining = forbids_inlining,
    .give_body = give_body,
    .rejit_failed = hooks_refused,
    .exception_thrown = exception_thrown,
};
