// Turns the runtime's news of a module's load into an entry of runtime/modules.h, with what only
// that moment tells: the stack that loads it, its load context, and the bytes that it comes from.
// Each function runs on the thread that is loading.
#pragma once

#include "agent/core/feature.h"
#include "agent/runtime/modules.h"

extern const struct feature modules_feature;

// `callback` is the frame of the callback that the runtime made. The result is as module_get's.
struct module *module_load_finished(module_id runtime_id, const struct native_frame *callback);
// Where a hook leaves the name of the context that this thread is loading into. The thread owns it.
struct buffer *module_load_context(const struct thread *thread);
