#include "analysis/probes/statuses.h"

#include <inttypes.h>
#include <stdio.h>

#define ADVISE_CALLER "Probe its caller instead."
#define ADVISE_RETRY "Probe again in a moment."
#define ADVISE_LAUNCH "Start the program with 'jitledger run --probe'."
#define ADVISE_FOR_INLINED \
    "Probe a callee that is not inlined, or start the program with 'jitledger run --probe'."
#define ADVISE_NO_OTHER_PROFILER \
    "Start the program without the other profiler. Recording works beside it; probes do not."
#define ADVISE_SUPPORTED_RUNTIME "Use .NET 8 to 11, and the agent that came with this jitledger."
#define ADVISE_BUG_REPORT \
    "This is a fault in jitledger. Please report it, with the method and the runtime's version."
#define ADVISE_FOR_UNKNOWN \
    "Probe again. If it fails alike, probe its caller, and report the status."

const char *const probe_state_words[PROBE_STATE_COUNT] = {
    [PROBE_LISTED] = "listed",   [PROBE_PENDING] = "pending", [PROBE_APPLIED] = "applied",
    [PROBE_REFUSED] = "refused", [PROBE_FAILED] = "failed",   [PROBE_UNKNOWN] = "unknown",
};

const char *const probe_timing_words[TIMING_COUNT] = {
    [TIMING_NONE] = "none",
    [TIMING_CALL] = "call",
    [TIMING_TASK] = "task",
    [TIMING_SYNCHRONOUS_PART] = "synchronous-part",
    [TIMING_TAIL_CALLS] = "tail-calls",
};

static const struct {
    uint32_t status;
    const char *name, *reason, *advice;
} STATUSES[] = {
    {0x80131350, "CORPROF_E_FUNCTION_NOT_COMPILED", "the method has not been compiled yet",
     ADVISE_RETRY},
    {0x80131351, "CORPROF_E_DATAINCOMPLETE", "its module was still loading, or was being unloaded",
     "Probe again once the module has loaded. One that is unloading cannot be probed."},
    {0x80131354, "CORPROF_E_FUNCTION_NOT_IL", "the method has no IL", ADVISE_CALLER},
    {0x80131355, "CORPROF_E_NOT_MANAGED_THREAD", "the request needs a managed thread",
     ADVISE_BUG_REPORT},
    {0x80131356, "CORPROF_E_CALL_ONLY_FROM_INIT",
     "the request is allowed only as the process starts", ADVISE_LAUNCH},
    {0x8013135B, "CORPROF_E_NOT_YET_AVAILABLE", "the runtime has not finished starting",
     ADVISE_RETRY},
    {0x8013135C, "CORPROF_E_TYPE_IS_PARAMETERIZED", "the request does not work on a generic type",
     ADVISE_CALLER},
    {0x8013135D, "CORPROF_E_FUNCTION_IS_PARAMETERIZED",
     "the request does not work on a generic method", ADVISE_CALLER},
    {0x8013135E, "CORPROF_E_STACKSNAPSHOT_INVALID_TGT_THREAD",
     "the thread whose stack was wanted is gone", ADVISE_RETRY},
    {0x8013135F, "CORPROF_E_STACKSNAPSHOT_UNMANAGED_CTX", "a stack walk began in native code",
     ADVISE_RETRY},
    {0x80131360, "CORPROF_E_STACKSNAPSHOT_UNSAFE", "a stack could not be walked safely just then",
     ADVISE_RETRY},
    {0x80131361, "CORPROF_E_STACKSNAPSHOT_ABORTED", "a stack walk was cut short", ADVISE_RETRY},
    {0x80131362, "CORPROF_E_LITERALS_HAVE_NO_ADDRESS", "the address of a constant was asked for",
     ADVISE_BUG_REPORT},
    {0x80131363, "CORPROF_E_UNSUPPORTED_CALL_SEQUENCE",
     "the request came at a moment when the runtime does not allow it", ADVISE_BUG_REPORT},
    {0x80131364, "CORPROF_E_ASYNCHRONOUS_UNSAFE",
     "the request was not safe on an interrupted thread", ADVISE_BUG_REPORT},
    {0x80131365, "CORPROF_E_CLASSID_IS_ARRAY",
     "the type is an array, whose methods the runtime provides", ADVISE_CALLER},
    {0x80131366, "CORPROF_E_CLASSID_IS_COMPOSITE",
     "the type is a pointer or a reference, and has no definition", ADVISE_CALLER},
    {0x80131367, "CORPROF_E_PROFILER_DETACHING", "a profiler is detaching from the process",
     ADVISE_RETRY},
    {0x80131368, "CORPROF_E_PROFILER_NOT_ATTACHABLE", "the runtime does not let the agent attach",
     ADVISE_LAUNCH},
    {0x80131369, "CORPROF_E_UNRECOGNIZED_PIPE_MSG_FORMAT",
     "the runtime did not understand the request to attach", ADVISE_SUPPORTED_RUNTIME},
    {0x8013136A, "CORPROF_E_PROFILER_ALREADY_ACTIVE", "another profiler holds the slot",
     ADVISE_NO_OTHER_PROFILER},
    {0x8013136B, "CORPROF_E_PROFILEE_INCOMPATIBLE_WITH_TRIGGER",
     "the process does not suit the program that attached to it", ADVISE_SUPPORTED_RUNTIME},
    {0x8013136C, "CORPROF_E_IPC_FAILED", "the connection to the runtime broke", ADVISE_RETRY},
    {0x8013136D, "CORPROF_E_PROFILEE_PROCESS_NOT_FOUND", "the process is gone",
     "'jitledger ps' lists the processes that there are."},
    {0x8013136E, "CORPROF_E_CALLBACK3_REQUIRED",
     "the runtime missed version 3 of the profiler callbacks", ADVISE_BUG_REPORT},
    {0x8013136F, "CORPROF_E_UNSUPPORTED_FOR_ATTACHING_PROFILER",
     "the runtime does not allow this after an attach", ADVISE_LAUNCH},
    {0x80131370, "CORPROF_E_IRREVERSIBLE_INSTRUMENTATION_PRESENT",
     "the process holds instrumentation that cannot be undone",
     "Restart the process to be rid of it."},
    {0x80131371, "CORPROF_E_RUNTIME_UNINITIALIZED", "the runtime has not finished starting",
     ADVISE_RETRY},
    {0x80131372, "CORPROF_E_IMMUTABLE_FLAGS_SET",
     "a setting was needed that is fixed once the process has started", ADVISE_LAUNCH},
    {0x80131373, "CORPROF_E_PROFILER_NOT_YET_INITIALIZED", "the agent had not finished loading",
     ADVISE_RETRY},
    {0x80131374, "CORPROF_E_INCONSISTENT_WITH_FLAGS",
     "the request contradicts the events that the agent asked for", ADVISE_BUG_REPORT},
    {0x80131375, "CORPROF_E_PROFILER_CANCEL_ACTIVATION", "the agent declined to load",
     ADVISE_SUPPORTED_RUNTIME},
    {0x80131376, "CORPROF_E_CONCURRENT_GC_NOT_PROFILABLE",
     "background garbage collection rules the request out", ADVISE_LAUNCH},
    {0x80131378, "CORPROF_E_DEBUGGING_DISABLED", "debugging support is turned off in the process",
     "Restart it without DOTNET_EnableDiagnostics_Debugger=0."},
    {0x80131379, "CORPROF_E_TIMEOUT_WAITING_FOR_CONCURRENT_GC",
     "a background garbage collection did not end in time", ADVISE_RETRY},
    {0x8013137A, "CORPROF_E_MODULE_IS_DYNAMIC",
     "the code was emitted at run time, and the runtime cannot recompile such code", ADVISE_CALLER},
    {0x8013137B, "CORPROF_E_CALLBACK4_REQUIRED",
     "the runtime missed version 4 of the profiler callbacks", ADVISE_BUG_REPORT},
    {0x8013137C, "CORPROF_E_REJIT_NOT_ENABLED", "recompiling is turned off in the process",
     ADVISE_LAUNCH},
    {0x8013137E, "CORPROF_E_FUNCTION_IS_COLLECTIBLE",
     "the code is collectible: it, or a type argument of it, belongs to an assembly that can be "
     "unloaded",
     "Probe a caller that is not collectible, or load the assembly into a context that is not."},
    {0x80131380, "CORPROF_E_CALLBACK6_REQUIRED",
     "the runtime missed version 6 of the profiler callbacks", ADVISE_BUG_REPORT},
    {0x80131382, "CORPROF_E_CALLBACK7_REQUIRED",
     "the runtime missed version 7 of the profiler callbacks", ADVISE_BUG_REPORT},
    {0x80131383, "CORPROF_E_REJIT_INLINING_DISABLED",
     "the process was started with DOTNET_ProfApi_RejitOnAttach=0, so the runtime has not noted "
     "where it inlined the method",
     "Restart it without that variable, or with 'jitledger run --probe'."},
    {0x80131388, "CORPROF_E_SUSPENSION_IN_PROGRESS", "the runtime was being suspended",
     ADVISE_RETRY},
    {0x80131389, "CORPROF_E_NOT_GC_OBJECT", "an object lies outside the garbage-collected heap",
     ADVISE_BUG_REPORT},
    {0x8013138A, "CORPROF_E_MODULE_IS_ENC",
     "its module is open to hot reload (Edit and Continue), which rules out recompiling",
     "Run without 'dotnet watch', a debugger or DOTNET_MODIFIABLE_ASSEMBLIES=debug, or use a "
     "Release build."},
    {0x80070057, "E_INVALIDARG", "the module is null, or the token names no method in it",
     "Check the token, or name the method; --list shows what a pattern matches."},
    {0x8007000E, "E_OUTOFMEMORY", "memory ran out in the process",
     "Probe fewer methods, or give the process more memory."},
    {0x80004005, "E_FAIL", "the runtime failed without saying why", ADVISE_FOR_UNKNOWN},
    {0x80004002, "E_NOINTERFACE", "the runtime lacks an interface that the agent needs",
     ADVISE_SUPPORTED_RUNTIME},
};

// The runtime reports system errors in Windows's numbers, on Linux too. They are not errno values.
static const struct {
    uint16_t code;
    const char *name, *meaning;
} SYSTEM_ERRORS[] = {
    {1, "ERROR_INVALID_FUNCTION", "the function is not valid"},
    {2, "ERROR_FILE_NOT_FOUND", "a file was not found"},
    {3, "ERROR_PATH_NOT_FOUND", "a folder was not found"},
    {4, "ERROR_TOO_MANY_OPEN_FILES", "too many files are open"},
    {5, "E_ACCESSDENIED", "access is denied"},
    {6, "E_HANDLE", "a handle is not valid"},
    {8, "ERROR_NOT_ENOUGH_MEMORY", "there is not enough memory"},
    {11, "COR_E_BADIMAGEFORMAT", "an assembly is malformed"},
    {13, "ERROR_INVALID_DATA", "the data is not valid"},
    {31, "ERROR_GEN_FAILURE", "a device failed"},
    {32, "ERROR_SHARING_VIOLATION", "a file is in use"},
    {50, "ERROR_NOT_SUPPORTED", "the request is not supported"},
    {109, "ERROR_BROKEN_PIPE", "a pipe was closed"},
    {112, "ERROR_DISK_FULL", "the disk is full"},
    {122, "ERROR_INSUFFICIENT_BUFFER", "a buffer is too small"},
    {126, "ERROR_MOD_NOT_FOUND", "a library was not found"},
    {127, "ERROR_PROC_NOT_FOUND", "a function was not found in its library"},
    {170, "ERROR_BUSY", "a resource is busy"},
    {193, "ERROR_BAD_EXE_FORMAT", "a library is not for this machine"},
    {487, "ERROR_INVALID_ADDRESS", "an address is not valid"},
    {534, "ERROR_ARITHMETIC_OVERFLOW", "a number overflowed"},
    {998, "ERROR_NOACCESS", "memory could not be accessed"},
    {1001, "ERROR_STACK_OVERFLOW", "a stack overflowed"},
    {1359, "ERROR_INTERNAL_ERROR", "an internal error occurred"},
    {1450, "ERROR_NO_SYSTEM_RESOURCES", "the system is out of resources"},
    {1460, "ERROR_TIMEOUT", "time ran out"},
};

static const struct {
    const char *reason, *advice;
} CAUSES[CAUSE_COUNT] = {
    [CAUSE_ABSTRACT] = {"the method is abstract, so it has no body",
                        "Probe the methods that implement it, as in '*.Name'."},
    [CAUSE_PINVOKE] = {"the method is a P/Invoke, so its body is native code", ADVISE_CALLER},
    [CAUSE_RUNTIME_PROVIDED] =
        {"the runtime provides the method's body, as for a delegate's Invoke or an internal call",
         "Probe its caller, or the method that the delegate points to."},
    [CAUSE_INTRINSIC] =
        {"the method is a JIT intrinsic, whose calls the JIT may replace with code of its own",
         ADVISE_CALLER},
    [CAUSE_VARIABLE_ARGUMENTS] = {"the method takes variable arguments (__arglist)", ADVISE_CALLER},
    [CAUSE_AGENT_HOOK] = {"jitledger hooks this method itself, to learn who generates code",
                          "Probe its caller, or use 'jitledger run --no-hooks --probe'."},
    [CAUSE_STATE_MACHINE] =
        {"it is the state machine of an async method",
         "Probe the async method itself, which is timed until its task completes."},
    [CAUSE_NOTIFICATION_ONLY] = {"another profiler holds the process's one profiler slot, and only "
                                 "that one may recompile methods",
                                 ADVISE_NO_OTHER_PROFILER},
    [CAUSE_REWRITE] = {"its IL could not be rewritten safely, so it was left as it is",
                       "Probe its caller. If a compiler made the method, please report this."},
    [CAUSE_JIT_REJECTED] = {"the JIT rejected the rewritten method, so the probe was removed",
                            ADVISE_BUG_REPORT},
    [CAUSE_PATCHED] =
        {"another library, such as Harmony, has patched its machine code, and a probe "
         "would disturb the patch",
         "Probe its caller, or the patch's own methods."},
    [CAUSE_DEEP] = {"it is part of a deep recursion, whose stack even counting might overflow, so "
                    "the probe was removed",
                    "Probe the method that starts the recursion."},
    [CAUSE_NO_TIME] =
        {"placing the other probes used up the time. The runtime is slow with generic "
         "methods, so those come last",
         "Narrow the patterns, or give a longer --duration."},
};

static void explain_system_error(uint16_t code, struct explanation *out)
{
    const char *meaning = "an unusual one, in Windows's numbering";
    for (size_t i = 0; i < COUNT_OF(SYSTEM_ERRORS); i++) {
        if (SYSTEM_ERRORS[i].code != code)
            continue;
        (void)snprintf(out->status, sizeof out->status, "%s", SYSTEM_ERRORS[i].name);
        meaning = SYSTEM_ERRORS[i].meaning;
    }
    (void)snprintf(out->reason, sizeof out->reason,
                   "the runtime met operating-system error %u (0x8007%04X): %s", code, code,
                   meaning);
    out->advice = "Check the process's limits, permissions and files, then probe again.";
}

struct explanation status_explain(uint32_t status)
{
    struct explanation out = {.advice = ADVISE_FOR_UNKNOWN};
    for (size_t i = 0; i < COUNT_OF(STATUSES); i++) {
        if (STATUSES[i].status != status)
            continue;
        (void)snprintf(out.status, sizeof out.status, "%s", STATUSES[i].name);
        (void)snprintf(out.reason, sizeof out.reason, "%s", STATUSES[i].reason);
        out.advice = STATUSES[i].advice;
        return out;
    }
    (void)snprintf(out.status, sizeof out.status, "0x%08" PRIX32, status);
    if (status >> 16 == 0x8007)
        explain_system_error((uint16_t)status, &out);
    else
        (void)snprintf(out.reason, sizeof out.reason,
                       "the runtime gave status 0x%08" PRIX32 ", which jitledger does not know",
                       status);
    return out;
}

static struct explanation explain_no_calls(uint64_t gaps)
{
    if (gaps & (GAP_GENERATED_CALLER | GAP_EARLIER_GENERATED_CALLER))
        return (struct explanation){
            .reason = "no call was counted, but generated code has inlined it, or may have. Such "
                      "code cannot be recompiled, so its calls of the method cannot be counted",
            .advice = ADVISE_FOR_INLINED};
    if (gaps & GAP_RUNNING_LOOP)
        return (struct explanation){
            .reason = "no call was counted, but a loop that was already running may have inlined "
                      "it, and keeps that copy until it returns",
            .advice = ADVISE_FOR_INLINED};
    if (gaps & GAP_EARLIER_COPY)
        return (struct explanation){
            .reason = "no call was counted. Either there was none, or code from before the probe, "
                      "generated or still running, has inlined it",
            .advice = "Probe while the program does that work. If it did, 'jitledger run --probe' "
                      "counts inlined calls too."};
    if (gaps)
        return (struct explanation){.reason = "no call was counted, but some may have been missed",
                                    .advice = ADVISE_CALLER};
    return (struct explanation){.reason = "not called since the probe was placed",
                                .advice = "Probe for longer, or while the program does that work. "
                                          "A call that was already running is not seen."};
}

struct explanation probe_explain(const struct record_probe *probe)
{
    if (probe->state == PROBE_PENDING)
        return explain_no_calls(probe->gaps);
    if (probe->state == PROBE_UNKNOWN)
        return (struct explanation){
            .reason = "the process died, and calls in its last moments were not recorded",
            .advice = "The program's own output or log may say why it died."};
    struct explanation out = {0};
    if (probe->state != PROBE_REFUSED && probe->state != PROBE_FAILED)
        return out;
    bool has_cause = probe->cause < CAUSE_COUNT && CAUSES[probe->cause].reason;
    if (probe->status || !has_cause)
        out = status_explain((uint32_t)probe->status);
    if (has_cause) {
        size_t size =
            probe->detail.size < sizeof out.reason ? probe->detail.size : sizeof out.reason;
        (void)snprintf(out.reason, sizeof out.reason, "%s%s%.*s", CAUSES[probe->cause].reason,
                       size ? ": " : "", (int)size, size ? (const char *)probe->detail.data : "");
        out.advice = CAUSES[probe->cause].advice;
    }
    return out;
}
