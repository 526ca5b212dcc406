#include "agent/runtime/async_variants.h"

#include "agent/core/profiler.h"
#include "base/span.h"

// Returns 0 for a function that has no other variant.
static uint32_t read_async_flags(const struct async_data_layout *layout, function_id function)
{
    const uint8_t *description = (const uint8_t *)function; // NOLINT(performance-no-int-to-ptr)
    uint16_t flags = 0;
    memcpy(&flags, description + layout->flags_offset, sizeof flags);
    size_t offset = layout->bytes_of_kind[flags & layout->kind_mask];
    if (!offset || !(flags & layout->has_data))
        return 0;
    for (size_t i = 0; i < COUNT_OF(layout->parts); i++)
        offset += flags & layout->parts[i].flag ? layout->parts[i].bytes : 0U;
    uint32_t async_flags = 0;
    memcpy(&async_flags, description + offset, sizeof async_flags);
    return async_flags;
}

enum async_role async_role_of(function_id function)
{
    const struct async_data_layout *layout = profiler_runtime()->async_data;
    uint32_t flags = layout ? read_async_flags(layout, function) : 0;
    if (!flags || !(flags & layout->is_thunk))
        return ASYNC_NONE;
    if (flags & layout->drops_result)
        return ASYNC_VOID_THUNK;
    return flags & layout->is_async_variant ? ASYNC_COPY : ASYNC_TASK_THUNK;
}
