// Turns the runtime's Started and Finished callbacks into rows of the recording.
#pragma once

#include "agent/core/thread.h"
#include "base/span.h"
#include "clr/info.h"

#define IL_STUB_PREFIX "IL_STUB_"

// `callback` is the frame of the callback that the runtime made.
void compilation_started(function_id function, rejit_id version,
                         const struct native_frame *callback);
void dynamic_compilation_started(function_id function, struct span il,
                                 const struct native_frame *callback);
void compilation_finished(function_id function, rejit_id version, hresult status);
void compilation_record_earlier(struct clr_function function, uintptr_t address,
                                bool is_later_tier);
// An inlined copy of a hooked or probed method would run without the hook or probe.
bool compilation_may_inline(function_id callee);
