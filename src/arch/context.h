// Reads the CONTEXT that the runtime passes with a frame, for the processors' files.
#pragma once

#include "base/span.h"

// 0 if the context is too short to hold that register.
static inline uintptr_t context_register(struct span context, size_t offset)
{
    uintptr_t value = 0;
    if (context.data && context.size >= offset + sizeof value)
        memcpy(&value, context.data + offset, sizeof value);
    return value;
}
