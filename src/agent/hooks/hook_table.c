#include "agent/hooks/hook_table.h"

#define EMIT CORE_LIBRARY, "System.Reflection.Emit"
#define LOADER CORE_LIBRARY, "System.Runtime.Loader"
#define INTEROP CORE_LIBRARY, "System.Runtime.InteropServices"
#define REGEX "System.Text.RegularExpressions", "System.Text.RegularExpressions"

// clang-format off
#define ARGUMENT(index, passing, call) {call, VALUE_ARGUMENT, passing, index, NULL, NULL}
#define TARGET(index, call) {call, VALUE_ARGUMENT_TARGET, PASS_NUMBER, index, NULL, NULL}
#define ADDRESS(index, call) {call, VALUE_ARGUMENT_ADDRESS, PASS_NUMBER, index, NULL, NULL}
#define ZERO(call) {call, VALUE_NONE, PASS_NUMBER, 0, NULL, NULL}
#define FIELD(name, type, passing, call) {call, VALUE_FIELD, passing, 0, name, type}
#define RESULT(call) {call, VALUE_RESULT, PASS_OBJECT, 0, NULL, NULL}
#define MODULE_ID(index, call) {call, VALUE_MODULE_ID, PASS_NUMBER, index, NULL, NULL}

const struct hook hook_table[HOOK_COUNT] = {
    {EMIT, "DynamicMethod", "Init", "(string, ", true,
     .before = {ARGUMENT(1, PASS_OBJECT, on_method_name),
                ZERO(on_method_created),
                ARGUMENT(0, PASS_HASH_CODE_IF_ASKED, on_method_hashed)}},
    {EMIT, "DynamicResolver", "GetCodeInfo", "(ref int, ", true,
     .before = {FIELD("m_method", "System.Reflection.Emit.DynamicMethod", PASS_HASH_CODE_IF_ANY, on_method_read),
                FIELD("m_code", "byte[]", PASS_OBJECT, on_code),
                FIELD("m_stackSize", "int", PASS_NUMBER, on_max_stack),
                FIELD("m_localSignature", "byte[]", PASS_OBJECT, on_locals),
                FIELD("m_exceptionHeader", "byte[]", PASS_OBJECT, on_raw_clauses)}},
    {EMIT, "DynamicResolver", "ResolveToken", "(int, ref nint, ref nint, ref nint): void", true,
     .before = {ARGUMENT(1, PASS_NUMBER, on_token)},
     .after = {TARGET(2, on_type), TARGET(3, on_method), TARGET(4, on_field)}},
    {EMIT, "DynamicResolver", "GetStringLiteral", "(int): string", true,
     .before = {ARGUMENT(1, PASS_NUMBER, on_token)},
     .after = {RESULT(on_string)}},
    {EMIT, "DynamicResolver", "ResolveSignature", "(int, int): byte[]", true,
     .before = {ARGUMENT(1, PASS_NUMBER, on_token)},
     .after = {RESULT(on_signature)}},
    {EMIT, "DynamicResolver", "GetEHInfo", "(int, void*): void", true,
     .after = {ARGUMENT(2, PASS_NUMBER, on_clause)}},
    {EMIT, "RuntimeTypeBuilder", ".ctor", "(string, System.Reflection.TypeAttributes, System.Type, System.Type[], System.Reflection.Emit.RuntimeModuleBuilder, ", false,
     .before = {ZERO(on_type_begun)},
     .after = {MODULE_ID(5, on_type_module), FIELD("m_tdType", "int", PASS_NUMBER, on_type_defined)}},
    {EMIT, "RuntimeTypeBuilder", "CreateTypeNoLock", "()", false,
     .after = {FIELD("m_tdType", "int", PASS_NUMBER, on_type_created)}},
    {LOADER, "AssemblyLoadContext", "LoadFromAssemblyPath", "(string)", false,
     .before = {FIELD("_name", "string", PASS_OBJECT, on_context_name),
                FIELD("_id", "long", PASS_NUMBER, on_context_id)}},
    {LOADER, "AssemblyLoadContext", "LoadFromNativeImagePath", "(string, string)", false,
     .before = {FIELD("_name", "string", PASS_OBJECT, on_context_name),
                FIELD("_id", "long", PASS_NUMBER, on_context_id)}},
    {LOADER, "AssemblyLoadContext", "LoadFromStream", "(System.IO.Stream, System.IO.Stream)", false,
     .before = {FIELD("_name", "string", PASS_OBJECT, on_context_name),
                FIELD("_id", "long", PASS_NUMBER, on_context_id)}},
    {LOADER, "AssemblyLoadContext", "InitiateUnload", "(): void", false,
     .before = {FIELD("_id", "long", PASS_NUMBER, on_context_unloading)}},
    {LOADER, "AssemblyLoadContext", "InternalLoad", "(System.ReadOnlySpan<byte>, ", false,
     .before = {ADDRESS(1, on_assembly_bytes)},
     .after = {ZERO(on_assembly_bytes)}},
    {LOADER, "AssemblyLoadContext", "SetProfileOptimizationRoot", "(string)", false,
     .before = {ZERO(on_multicore_jit)}},
    // Both end in one method, but on .NET 8 that has no IL.
    {INTEROP, "Marshal", "GetDelegateForFunctionPointer", "(nint, System.Type)", false,
     .before = {ARGUMENT(0, PASS_NUMBER, on_function_pointer)}, .is_static = true},
    {INTEROP, "Marshal", "GetDelegateForFunctionPointer", "(nint)", false,
     .before = {ARGUMENT(0, PASS_NUMBER, on_function_pointer)}, .is_static = true},
    {CORE_LIBRARY, "System", "GC", "WaitForPendingFinalizers", "(): void", false,
     .after = {ZERO(on_finalizers_done)}, .is_static = true},
    {CORE_LIBRARY, "System", "GC", "StartNoGCRegionWorker", "(long, ", false,
     .before = {ZERO(on_region_opening)},
     .after = {ZERO(on_region_opened)}, .is_static = true},
    // Precompiled code of this one may hold a copy of SetProfileOptimizationRoot.
    {CORE_LIBRARY, "System.Runtime", "ProfileOptimization", "SetProfileRoot", "(string)", false,
     .before = {ZERO(on_multicore_jit)}, .is_static = true},
    {REGEX, "RegexLWCGCompiler", "FactoryInstanceFromCode", "(string, ", true,
     .before = {ARGUMENT(1, PASS_PINNED_STRING, on_regex_pattern)},
     .after = {ZERO(on_regex_done)}},
};
// clang-format on
