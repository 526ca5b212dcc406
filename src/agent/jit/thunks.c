#include "agent/jit/thunks.h"

#include "agent/core/profiler.h"
#include "agent/jit/active_jit.h"
#include "agent/jit/native_imports.h"
#include "agent/runtime/async_variants.h"
#include "metadata/flags.h"

static const char *const name_endings[] = {
    [ASYNC_TASK_THUNK] = ".<task thunk>",
    [ASYNC_COPY] = ".<async copy>",
    [ASYNC_VOID_THUNK] = ".<void thunk>",
};

static void forget_il(struct active_jit *jit)
{
    jit->row.il_bytes = 0;
    jit->row.flags |= COMPILED_IL_UNKNOWN;
}

static bool is_runtime_async(const struct module *module, uint32_t method)
{
    return module->has_metadata &&
           tables_cell(&module->metadata.tables, method, COLUMN_METHOD_DEF_IMPLEMENTATION) &
               IMPLEMENTATION_ASYNC;
}

static void compilation_described(struct active_jit *jit)
{
    uint32_t token = (uint32_t)jit->row.token;
    if (jit->row.kind != KIND_METHOD || !token)
        return;
    enum async_role role = async_role_of(jit->function);
    if (role != ASYNC_NONE) {
        buffer_append_text(&jit->name, name_endings[role]);
        jit->row.flags |= role == ASYNC_COPY ? COMPILED_ASYNC_COPY : COMPILED_THUNK;
        if (role != ASYNC_COPY)
            forget_il(jit);
        return;
    }
    bool lacks_il = jit->row.flags & COMPILED_IL_UNKNOWN;
    const struct module *module =
        lacks_il || profiler_runtime()->is_unknown ? module_find(jit->module) : NULL;
    if (module && lacks_il && native_imports_of(module, token, NULL))
        jit->row.flags |= COMPILED_THUNK;
    // On a runtime that we do not know, this may be the method or its thunk.
    else if (module && is_runtime_async(module, token))
        forget_il(jit);
}

const struct feature thunks_feature = {
    .compilation_described = compilation_described,
};
