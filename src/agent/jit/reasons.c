#include "agent/jit/reasons.h"

#include "agent/core/profiler.h"
#include "agent/jit/active_jit.h"
#include "agent/jit/active_jits.h"
#include "metadata/flags.h"
#include "metadata/ready_to_run.h"

// The functions whose precompiled code this thread has found and not accepted. A check may run
// managed code, and so begin other checks.
struct checks {
    function_id functions[8];
    unsigned count; // it wraps, so that old entries give way
};

static struct thread_part part = {.size = sizeof(struct checks)};

static void init(void)
{
    thread_part_add(&part);
}

static void precompiled_found(function_id function)
{
    const struct thread *thread = thread_current();
    struct checks *checks = thread ? thread_part_of(thread, &part) : NULL;
    if (checks)
        checks->functions[checks->count++ % COUNT_OF(checks->functions)] = function;
}

static bool end_check(function_id function)
{
    const struct thread *thread = thread_if_known();
    struct checks *checks = thread ? thread_part_of(thread, &part) : NULL;
    for (unsigned back = 1; checks && back <= COUNT_OF(checks->functions); back++) {
        function_id *entry =
            &checks->functions[(checks->count - back) % COUNT_OF(checks->functions)];
        if (*entry == function) {
            *entry = 0;
            checks->count -= back;
            return true;
        }
    }
    return false;
}

static void precompiled_accepted(function_id function)
{
    (void)end_check(function);
}

static enum compilation_reason find_reason(const struct active_jit *jit,
                                           const struct module *module)
{
    // A later tier that a loop waits for shows only once the compilation has its code.
    if (jit->row.flags & COMPILED_IN_BACKGROUND && !active_jits_innermost(thread_if_known()))
        return WHY_TIER_UP;
    if (module->has_metadata && tables_cell(&module->metadata.tables, (uint32_t)jit->row.token,
                                            COLUMN_METHOD_DEF_IMPLEMENTATION) &
                                    IMPLEMENTATION_AGGRESSIVE_OPTIMIZATION)
        return WHY_AGGRESSIVE_OPTIMIZATION;
    // A profiler's new IL makes the precompiled code void.
    if (end_check(jit->function) || (jit->version && module->flags & IMAGE_READY_TO_RUN))
        return WHY_REJECTED;
    if (!(module->flags & IMAGE_READY_TO_RUN))
        return module->flags & IMAGE_PRECOMPILED ? WHY_READY_TO_RUN_OFF : WHY_NOT_READY_TO_RUN;
    if (jit->instantiation.size)
        return WHY_GENERIC;
    // The runtime does not look into an image that needs more than this processor has.
    bool has_entry = module->has_metadata &&
                     !(jit->row.flags & (COMPILED_THUNK | COMPILED_ASYNC_COPY)) &&
                     ready_to_run_has_method(&module->metadata, (uint32_t)jit->row.token);
    return has_entry ? WHY_REJECTED : WHY_NO_ENTRY;
}

static void compilation_described(struct active_jit *jit)
{
    if (jit->row.kind != KIND_METHOD || profiler_is_attached())
        return;
    const struct module *module = active_jit_module(jit);
    if (module)
        jit->row.reason = find_reason(jit, module);
}

const struct feature reasons_feature = {
    .events_from_launch.low = MONITOR_CACHE_SEARCHES,
    .init = init,
    .precompiled_found = precompiled_found,
    .precompiled_accepted = precompiled_accepted,
    .compilation_described = compilation_described,
};
