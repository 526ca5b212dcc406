#include "agent/session/features.h"

#include "agent/core/profiler.h"
#include "agent/heap/walk.h"
#include "agent/hooks/hooks.h"
#include "agent/jit/active_jit.h"
#include "agent/jit/compilations.h"
#include "agent/jit/jit_events.h"
#include "agent/jit/module_loads.h"
#include "agent/jit/native_calls.h"
#include "agent/jit/readiness.h"
#include "agent/jit/reasons.h"
#include "agent/jit/thunks.h"
#include "agent/jit/type_times.h"
#include "agent/probes/probes_feature.h"
#include "agent/probes/rejit.h"
#include "agent/runtime/collections.h"
#include "agent/runtime/memory_samples.h"
#include "agent/session/earlier.h"
#include "agent/session/forced_collections.h"

// The order matters where a comment says so.
const struct feature *const all_features[] = {
    &modules_feature, // first, so that it is the last to hear of an unload, and frees the module
    &walk_feature,    // before the collections, whose pauses include the walk
    &collections_feature,
    &forced_collections_feature, // after the collections' tick, which finds the end of the last one
    &memory_samples_feature,
    &hooks_feature, // before the next two: a new module gets its hooks first, and a hook its body
    &probes_feature,
    &rejit_feature, // it gives a body to every method that no feature above has claimed
    &jit_events_feature,
    &readiness_feature,
    &type_times_feature,
    &thunks_feature,
    &reasons_feature, // after the thunks, which it must know
    &native_calls_feature,
    &compilations_feature,
    &earlier_feature,
};
const size_t feature_count = COUNT_OF(all_features);

static void compilation_described(struct active_jit *jit)
{
    FEATURES_CALL(compilation_described, (jit));
}

static void compilation_failed(const struct active_jit *jit)
{
    FEATURES_CALL(compilation_failed, (jit));
}

void features_init(void)
{
    compilations_observe((struct compilation_observer){compilation_described, compilation_failed});
    FEATURES_CALL(init, ());
}

static void add_events(struct events *sum, struct events more)
{
    sum->low |= more.low;
    sum->high |= more.high;
}

struct events features_events(bool is_recording, uint64_t bits)
{
    struct events events = {0};
    for (size_t i = 0; i < feature_count; i++) {
        const struct feature *feature = all_features[i];
        add_events(&events, feature->events_always);
        if (is_recording && !profiler_is_attached())
            add_events(&events, feature->events_from_launch);
        if (is_recording && (!feature->events_need || bits & feature->events_need))
            add_events(&events, feature->events_while_recording);
    }
    return events;
}

bool features_forbid_inlining(struct method_ref callee, bool caller_is_generated)
{
    for (size_t i = 0; i < feature_count; i++)
        if (all_features[i]->forbids_inlining &&
            all_features[i]->forbids_inlining(callee.module, callee.token, caller_is_generated))
            return true;
    return false;
}

hresult features_give_body(struct method_ref method, struct clr_function_control *control)
{
    hresult status = S_OK;
    for (size_t i = 0; i < feature_count; i++)
        if (all_features[i]->give_body && all_features[i]->give_body(method, control, &status))
            break;
    return status;
}
