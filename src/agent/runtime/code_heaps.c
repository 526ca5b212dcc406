#include "agent/runtime/code_heaps.h"

#include "agent/core/profiler.h"
#include "agent/runtime/modules.h"
#include "agent/runtime/unload_guard.h"
#include "clr/internals.h"
#include "metadata/lookup.h"
#include "os/own_memory.h"

// What a rundown takes for each byte of the code heaps, with room for a slower machine. This stands
// for the dynamic methods, which cannot be counted. docs/performance.md says how to measure it.
enum {
    NS_PER_BYTE = 30
};

// Every unload starts in the finalizer of LoaderAllocatorScout, so while that has no code there was
// none, even before the agent came. This look-up loads nothing. It fails while the type is not
// loaded, which is until the first collectible context is made.
enum unload_history code_heaps_unload_history(void)
{
    const struct module *core = modules_core_library();
    if (!core || unload_guard_count())
        return UNLOADS_SOME;
    uint32_t type = lookup_type(&core->metadata, "System.Reflection", "LoaderAllocatorScout");
    uint32_t method = lookup_method(&core->metadata, type, "Finalize", "(): void");
    function_id finalizer = 0;
    hresult status =
        method ? clr_get_function_from_token(profiler_info(), core->runtime_id, method, &finalizer)
               : E_FAIL;
    if (status == E_INVALIDARG)
        return UNLOADS_IMPOSSIBLE_SO_FAR;
    uint32_t versions = 0;
    if (status == S_OK)
        status =
            clr_get_native_code_start_addresses(profiler_info(), finalizer, 0, 0, &versions, NULL);
    return status == S_OK && !versions ? UNLOADS_NONE_YET : UNLOADS_SOME;
}

uint64_t code_heaps_bytes(void)
{
    return own_generated_code_bytes(CLR_CODE_FILE, CLR_STUB_PIECE_BYTES);
}

uint64_t code_heaps_rundown_ns(uint64_t bytes, uint64_t ordinary_methods)
{
    return bytes * NS_PER_BYTE + ordinary_methods * profiler_runtime()->rundown_ns_per_method;
}
