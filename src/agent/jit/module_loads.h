// Turns the runtime's news of a module's load into an entry of runtime/modules.h, with what only
// that moment tells: the stack that loads it, its load context, and the bytes that it comes from.
// Each function runs on the thread that is loading.
#pragma once

#include "agent/core/feature.h"
#include "agent/runtime/modules.h"

extern const struct feature modules_feature;

// `callback` is the frame of the callback that the runtime made. The result is as module_get's.
struct module *module_load_finished(module_id runtime_id, const struct native_frame *callback);
// Where a hook leaves the context that this thread is loading into. The thread owns it.
struct load_context *module_load_context(const struct thread *thread);
// The context with this id was told to unload.
void module_context_unloading(uint64_t id);
// The stack `creator` has defined a type in an emitted module. Returns the stack that the type is
// charged to, or NULL.
struct definition *module_type_defined(module_id runtime_id, uint32_t type,
                                       struct definition *creator);
