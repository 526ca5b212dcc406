// Each callback only passes its news on, to jit/ or to the features. The runtime passes arguments
// in registers and clears its own stack, so a callback declares no more of them than it uses.
#include "agent/session/callbacks.h"

#include "agent/core/profiler.h"
#include "agent/jit/compilations.h"
#include "agent/jit/module_loads.h"
#include "agent/jit/native_calls.h"
#include "agent/runtime/modules.h"
#include "agent/session/features.h"
#include "agent/session/lifecycle.h"
#include "clr/callback.h"
#include "control/launch.h"

#include <stdlib.h>
#include <strings.h>

#define SELF UNUSED void *self // NOLINT(bugprone-macro-parentheses)

static bool loads_beside;

static hresult ignore(void)
{
    return S_OK;
}

static hresult query_interface(void *self, const struct guid *id, void **result)
{
    bool is_ours = guid_equals(id, &IID_UNKNOWN);
    for (size_t i = 0; i < COUNT_OF(IID_CALLBACKS); i++)
        is_ours |= guid_equals(id, &IID_CALLBACKS[i]);
    *result = is_ours ? self : NULL;
    return is_ours ? S_OK : E_NOINTERFACE;
}

// Whether the first of these variables that is set lists the agent.
static bool is_listed(const char *const *variables, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *list = getenv(variables[i]);
        if (list && *list)
            return strcasestr(list, AGENT_CLASS_ID) != NULL;
    }
    return false;
}

// The runtime asks this before it tells its version, so the list is read as each version would.
static hresult load_as_notification_only(SELF, clr_bool *answer)
{
    static const char *const older[] = {"CORECLR_NOTIFICATION_PROFILERS_64",
                                        "CORECLR_NOTIFICATION_PROFILERS"};
    static const char *const newer[] = {
        "DOTNET_NOTIFICATION_PROFILERS_64", "CORECLR_NOTIFICATION_PROFILERS_64",
        "DOTNET_NOTIFICATION_PROFILERS", "CORECLR_NOTIFICATION_PROFILERS"};
    loads_beside |= is_listed(older, COUNT_OF(older)) || is_listed(newer, COUNT_OF(newer));
    *answer = loads_beside;
    return S_OK;
}

static hresult initialize(SELF, void *runtime)
{
    return agent_launch(runtime, loads_beside);
}

static hresult initialize_for_attach(SELF, void *runtime)
{
    return agent_attach(runtime, loads_beside);
}

static hresult attach_complete(SELF)
{
    agent_attach_complete();
    return S_OK;
}

static hresult shut_down(SELF)
{
    agent_shut_down();
    return S_OK;
}

static hresult module_loaded(SELF, module_id module, hresult status)
{
    const struct module *loaded =
        status >= 0 ? module_load_finished(module, CURRENT_NATIVE_FRAME()) : NULL;
    if (loaded)
        FEATURES_CALL(module_loaded, (loaded));
    return S_OK;
}

static hresult type_loaded(SELF, class_id type, hresult status)
{
    if (status >= 0)
        native_calls_type_loaded(type);
    return S_OK;
}

static hresult assembly_unload_started(SELF)
{
    FEATURES_CALL(assembly_unloading, ());
    return S_OK;
}

static hresult module_unload_started(SELF, module_id module)
{
    FEATURES_CALL_IN_REVERSE(module_unloading, (module));
    return S_OK;
}

static hresult cache_search_started(SELF, function_id function)
{
    FEATURES_CALL(precompiled_found, (function));
    return S_OK;
}

static hresult cache_search_finished(SELF, function_id function)
{
    FEATURES_CALL(precompiled_accepted, (function));
    return S_OK;
}

static hresult jit_started(SELF, function_id function)
{
    compilation_started(function, 0, CURRENT_NATIVE_FRAME());
    return S_OK;
}

static hresult rejit_started(SELF, function_id function, rejit_id version)
{
    compilation_started(function, version, CURRENT_NATIVE_FRAME());
    return S_OK;
}

static hresult dynamic_jit_started(SELF, function_id function, UNUSED clr_bool may_block,
                                   const uint8_t *il, uint32_t il_size)
{
    dynamic_compilation_started(function, (struct span){il, il ? il_size : 0},
                                CURRENT_NATIVE_FRAME());
    return S_OK;
}

static hresult jit_finished(SELF, function_id function, hresult status)
{
    native_calls_compiled(function, CURRENT_NATIVE_FRAME());
    compilation_finished(function, 0, status);
    return S_OK;
}

static hresult rejit_finished(SELF, function_id function, rejit_id version, hresult status)
{
    native_calls_compiled(function, CURRENT_NATIVE_FRAME());
    compilation_finished(function, version, status);
    return S_OK;
}

static hresult jit_inlining(SELF, UNUSED function_id caller, function_id callee, clr_bool *allowed)
{
    struct inlining_offer offer = {0};
    // Beside another profiler, the answer is that one's to give.
    if (!profiler_is_notification_only())
        *allowed = !compilation_offer_inlinee(callee, &offer) ||
                   !features_forbid_inlining(offer.callee, offer.caller_is_generated);
    if (offer.callee.module)
        native_calls_offered(offer.callee);
    return S_OK;
}

static hresult get_rejit_parameters(SELF, module_id module, uint32_t token,
                                    struct clr_function_control *control)
{
    return features_give_body((struct method_ref){module, token}, control);
}

static hresult rejit_failed(SELF, module_id module, uint32_t token, function_id function,
                            hresult status)
{
    FEATURES_CALL(rejit_failed, (module, token, function, status));
    return S_OK;
}

static hresult dynamic_method_unloaded(SELF, function_id function)
{
    FEATURES_CALL(dynamic_method_freed, (function));
    return S_OK;
}

static hresult exception_thrown(SELF)
{
    struct thread *thread = thread_if_known();
    if (thread)
        FEATURES_CALL(exception_thrown, (thread, CURRENT_NATIVE_FRAME()));
    return S_OK;
}

static hresult exception_search_entered(SELF)
{
    struct thread *thread = thread_if_known();
    if (thread)
        FEATURES_CALL(exception_searching, (thread, CURRENT_NATIVE_FRAME()));
    return S_OK;
}

static hresult runtime_suspend_finished(SELF)
{
    FEATURES_CALL(suspension_changed, (true));
    return S_OK;
}

static hresult runtime_resume_started(SELF)
{
    FEATURES_CALL(suspension_changed, (false));
    return S_OK;
}

static hresult garbage_collection_started(SELF, int count, const clr_bool *collected, int reason)
{
    // The large and pinned object heaps follow the three generations in the list.
    uint64_t oldest = 0;
    for (int generation = 1; generation < count && generation <= 2; generation++)
        if (collected[generation])
            oldest = (uint64_t)generation;
    FEATURES_CALL(collection_started, (oldest, reason == GC_REASON_INDUCED));
    return S_OK;
}

static hresult garbage_collection_finished(SELF)
{
    FEATURES_CALL(collection_finished, ());
    return S_OK;
}

static hresult event_delivered(SELF, UNUSED uintptr_t provider, uint32_t event_id,
                               UNUSED uint32_t version, UNUSED uint32_t metadata_size,
                               UNUSED const uint8_t *metadata, uint32_t size, const uint8_t *data)
{
    FEATURES_CALL(event_delivered, (event_id, (struct span){data, size}));
    return S_OK;
}

struct com_object *callbacks_object(bool is_asked_beside)
{
    static com_function table[CALLBACK_SLOT_COUNT] = {
        [SLOT_QUERY_INTERFACE] = (com_function)query_interface,
        [ON_LOAD_AS_NOTIFICATION_ONLY] = (com_function)load_as_notification_only,
        [ON_INITIALIZE] = (com_function)initialize,
        [ON_INITIALIZE_FOR_ATTACH] = (com_function)initialize_for_attach,
        [ON_PROFILER_ATTACH_COMPLETE] = (com_function)attach_complete,
        [ON_SHUTDOWN] = (com_function)shut_down,
        [ON_ASSEMBLY_UNLOAD_STARTED] = (com_function)assembly_unload_started,
        [ON_MODULE_LOAD_FINISHED] = (com_function)module_loaded,
        [ON_MODULE_UNLOAD_STARTED] = (com_function)module_unload_started,
        [ON_CLASS_LOAD_FINISHED] = (com_function)type_loaded,
        [ON_JIT_COMPILATION_STARTED] = (com_function)jit_started,
        [ON_JIT_COMPILATION_FINISHED] = (com_function)jit_finished,
        [ON_JIT_CACHED_FUNCTION_SEARCH_STARTED] = (com_function)cache_search_started,
        [ON_JIT_CACHED_FUNCTION_SEARCH_FINISHED] = (com_function)cache_search_finished,
        [ON_REJIT_COMPILATION_STARTED] = (com_function)rejit_started,
        [ON_REJIT_COMPILATION_FINISHED] = (com_function)rejit_finished,
        [ON_DYNAMIC_METHOD_JIT_COMPILATION_STARTED] = (com_function)dynamic_jit_started,
        [ON_DYNAMIC_METHOD_JIT_COMPILATION_FINISHED] = (com_function)jit_finished,
        [ON_DYNAMIC_METHOD_UNLOADED] = (com_function)dynamic_method_unloaded,
        [ON_GET_REJIT_PARAMETERS] = (com_function)get_rejit_parameters,
        [ON_REJIT_ERROR] = (com_function)rejit_failed,
        [ON_GARBAGE_COLLECTION_FINISHED] = (com_function)garbage_collection_finished,
        [ON_JIT_INLINING] = (com_function)jit_inlining,
        [ON_RUNTIME_SUSPEND_FINISHED] = (com_function)runtime_suspend_finished,
        [ON_RUNTIME_RESUME_STARTED] = (com_function)runtime_resume_started,
        [ON_EXCEPTION_THROWN] = (com_function)exception_thrown,
        [ON_EXCEPTION_SEARCH_FUNCTION_ENTER] = (com_function)exception_search_entered,
        [ON_GARBAGE_COLLECTION_STARTED] = (com_function)garbage_collection_started,
        [ON_EVENT_PIPE_EVENT_DELIVERED] = (com_function)event_delivered,
    };
    static struct com_object object = {table};
    loads_beside = is_asked_beside;
    for (size_t slot = 0; slot < CALLBACK_SLOT_COUNT; slot++)
        if (!table[slot])
            table[slot] = (com_function)ignore;
    return &object;
}
