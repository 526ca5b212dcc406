// The C functions that the hooks call from managed code.
//
// All have the signature `int(nint)`, because CoreLib already holds a token for that, and adding
// one would make the runtime rebuild its metadata. An object comes as a pinned GCHandle. They run
// outside any callback, where the runtime answers few questions.
#pragma once

#include <stdint.h>

typedef int hook_call(intptr_t value);

// DynamicMethod.Init, in this order.
hook_call on_method_name, on_method_created;
// RegexLWCGCompiler.FactoryInstanceFromCode; the pattern comes as the pinned string itself.
hook_call on_regex_pattern;
// GC.WaitForPendingFinalizers, as it returns.
hook_call on_finalizers_done;
// Loading into an AssemblyLoadContext.
hook_call on_context_name;
// AssemblyLoadContext.InternalLoad: the address of its span as it starts, and 0 as it returns.
hook_call on_assembly_bytes;
// Marshal.GetDelegateForFunctionPointer.
hook_call on_function_pointer;

// DynamicResolver.GetCodeInfo, just before the Started callback. on_method_read comes first.
hook_call on_method_read, on_code, on_max_stack, on_locals, on_raw_clauses;

// While the JIT runs. on_token comes before the runtime looks the token up, and the rest after.
hook_call on_token, on_type, on_method, on_field, on_string, on_signature, on_clause;
