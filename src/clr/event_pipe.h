// The call with which a profiler becomes a provider of EventPipe events.
#pragma once

#include "clr/info.h"

// Every runtime from .NET 8 on has it.
static const struct guid IID_INFO_14 = GUID(F460E352, D76D, 4FE9, 835F, F6AF9D6E862D);

// Called when a tracing session turns the provider on or off. The keywords are those of all
// sessions together. More arguments follow these.
typedef void clr_provider_callback(const uint8_t *source, uint32_t is_enabled, uint8_t level,
                                   uint64_t keywords);

// clang-format off
COM_METHOD(113, clr_event_pipe_create_provider2,
           (struct clr_info *self, const clr_char *name, clr_provider_callback *callback,
            uintptr_t *provider),
           (self, name, callback, provider))
// clang-format on
