#include "agent/probes/rejit_requests.h"

#include "agent/core/profiler.h"
#include "agent/hooks/hooks.h"
#include "agent/probes/rejit_errors.h"

static hresult call_runtime(enum request request, struct method_ref method)
{
    // Without the callbacks, an inliner that is itself probed would lose its probe.
    if (request == REQUEST_WITH_INLINERS)
        return clr_request_rejit_with_inliners(profiler_info(),
                                               REJIT_BLOCK_INLINING | REJIT_INLINING_CALLBACKS, 1,
                                               &method.module, &method.token);
    if (request == REQUEST_ALONE)
        return clr_request_rejit(profiler_info(), 1, &method.module, &method.token);
    hresult status = S_OK;
    hresult whole = clr_request_revert(profiler_info(), 1, &method.module, &method.token, &status);
    return whole < 0 ? whole : status;
}

static bool may_have_inliners(struct method_ref method)
{
    const struct probe *probe = probe_find(method.module, method.token);
    return !probe || (probe->plan.can_be_inlined && !probe->is_in_new_module);
}

void request_send(enum request request, struct method_ref method)
{
    hresult status = call_runtime(request, method);
    // DOTNET_ProfApi_RejitOnAttach=0 stops the runtime from noting what it inlines.
    if (status == CORPROF_E_REJIT_INLINING_DISABLED && !may_have_inliners(method))
        status = call_runtime(REQUEST_ALONE, method);
    else if (status == E_OUTOFMEMORY)
        status = call_runtime(request, method);
    if (status < 0) {
        hooks_refused(method.module, method.token, 0, status);
        rejit_error(method.module, method.token, 0, status);
    }
}

// The runtime looks for inliners only in modules that have finished loading, which one has not
// while the agent is being told of it. After an attach it refuses this question too.
static void list_precompiled_inliners(struct method_ref method, struct buffer *list)
{
    const struct module *module = module_find(method.module);
    struct clr_enumerator *enumerator = NULL;
    clr_bool is_incomplete = false;
    if (!module || !(module->flags & IMAGE_READY_TO_RUN) ||
        !tables_has(&module->metadata.tables, method.token) ||
        clr_enum_precompiled_inliners(profiler_info(), method.module, method.module, method.token,
                                      &is_incomplete, &enumerator) != S_OK)
        return;
    struct method_ref inliner;
    for (uint32_t count = 0; enumerator_next(enumerator, 1, &inliner, &count) == S_OK && count;)
        buffer_append(list, &inliner, sizeof inliner);
    (void)com_release(enumerator);
}

void request_with_inliners(struct method_ref method)
{
    struct buffer inliners = {0};
    list_precompiled_inliners(method, &inliners);
    request_send(REQUEST_WITH_INLINERS, method);
    for (size_t i = 0; i < inliners.size / sizeof method; i++)
        request_send(REQUEST_ALONE, ((const struct method_ref *)inliners.data)[i]);
    buffer_free(&inliners);
}
