// The C functions that the hooks call from managed code, on the program's threads.
//
// They use signatures that CoreLib already holds tokens for, because adding one would make the
// runtime rebuild its metadata. They run outside any callback, where the runtime answers few
// questions.
//
// One that takes an object is called as if it were managed code. No collection can start until it
// returns, so the object stays in place. It must not call the runtime, or take a lock of the agent.
#pragma once

#include "agent/core/thread.h"

#include <stdint.h>

// Adds the thread part that the calls need.
void hook_calls_init(void);
// The thread is no longer compiling a regex.
void hook_calls_forget_pattern(const struct thread *thread);

typedef int hook_call(intptr_t value);

// DynamicMethod.Init, in this order. The last is called only if the one before answers 1.
hook_call on_method_name, on_method_created, on_method_hashed;
// RuntimeTypeBuilder's constructor as it starts; and as it returns, with the id of its module and
// then the new type's token.
hook_call on_type_begun, on_type_module, on_type_defined;
// RuntimeTypeBuilder.CreateTypeNoLock as it returns, with that token.
hook_call on_type_created;
// RegexLWCGCompiler.FactoryInstanceFromCode, as it starts and as it returns. The pattern comes as
// the pinned string itself.
hook_call on_regex_pattern, on_regex_done;
// GC.TryStartNoGCRegion, as it starts and as it returns.
hook_call on_region_opening, on_region_opened;
// ProfileOptimization.SetProfileRoot, which the runtime ignores while a profiler follows the JIT.
hook_call on_multicore_jit;
// GC.WaitForPendingFinalizers, as it returns.
hook_call on_finalizers_done;
// Loading into an AssemblyLoadContext, and telling one to unload.
hook_call on_context_name, on_context_id, on_context_unloading;
// AssemblyLoadContext.InternalLoad: the address of its span as it starts, and 0 as it returns.
hook_call on_assembly_bytes;
// Marshal.GetDelegateForFunctionPointer.
hook_call on_function_pointer;

// DynamicResolver.GetCodeInfo, just before the Started callback. on_method_read comes first.
hook_call on_method_read, on_code, on_max_stack, on_locals, on_raw_clauses;

// While the JIT runs. on_token comes before the runtime looks the token up, and the rest after.
hook_call on_token, on_type, on_method, on_field, on_string, on_signature, on_clause;
