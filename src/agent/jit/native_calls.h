// Finds the P/Invokes that compiled code can call, for audits. A stub is not evidence enough: the
// JIT inlines simple P/Invokes, some runtimes let several share one stub, and others make no stub.
// So this reads the IL of the callers.
//
// These run in the runtime's callbacks, with or without a session.
#pragma once

#include "agent/core/feature.h"
#include "agent/core/thread.h"

extern const struct feature native_calls_feature;

void native_calls_type_loaded(class_id type);
// The JIT may inline this method into the one that this thread is compiling.
void native_calls_offered(struct method_ref inlinee);
// Call it just before compilation_finished. By then the JIT has loaded whatever the method calls.
void native_calls_compiled(function_id function, const struct native_frame *callback);
