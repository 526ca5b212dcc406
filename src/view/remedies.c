#include "view/remedies.h"

struct wording {
    const char *cause, *remedy;
};

static const struct wording reasons[WHY_COUNT] = {
    [WHY_UNKNOWN] = {"methods that ReadyToRun leaves out",
                     "Record the start anew, to learn why they were compiled."},
    [WHY_NOT_READY_TO_RUN] = {"assemblies without ReadyToRun code",
                              "Publish with -p:PublishReadyToRun=true."},
    [WHY_READY_TO_RUN_OFF] =
        {"assemblies whose ReadyToRun code is not used",
         "The runtime ignores code that was precompiled for another version of .NET, or that is "
         "loaded into a collectible context. So does DOTNET_ReadyToRun_ExcludeList, and some "
         "profilers. Publish for the version that runs, or remove that cause."},
    [WHY_GENERIC] = {"generic instantiations",
                     "Precompile them from a profile: jitledger export --format mibc."},
    [WHY_NO_ENTRY] = {"methods that the precompiler left out",
                      "Most are P/Invokes or use hardware intrinsics. Publishing self-contained "
                      "covers some."},
    [WHY_AGGRESSIVE_OPTIMIZATION] = {"methods with AggressiveOptimization",
                                     "Remove MethodImplOptions.AggressiveOptimization where the "
                                     "code is yours: it forbids precompiling."},
    [WHY_REJECTED] = {"methods whose precompiled code does not hold here",
                      "That code assumes a processor or a library that differs here, or a profiler "
                      "changed the method. Check for variables such as DOTNET_EnableAVX2=0, and "
                      "publish again for what runs."},
    [WHY_TIER_UP] = {"methods that were compiled again, to optimise them",
                     "Only a running loop waits for this. It needs no remedy."},
};

#define NO_PROFILE "bypassed tiering, and so was optimised without a profile, because it "

static const struct wording hindrances[HINDRANCE_COUNT] = {
    [HINDRANCE_NONE] = {"", ""},
    [HINDRANCE_TOO_LARGE] = {"was too large to optimise, and runs unoptimised for good",
                             "Split it. The JIT optimises no method with more than 60,000 bytes of "
                             "IL, 20,000 instructions, 2,000 blocks, 2,000 locals or 8,000 uses of "
                             "them."},
    [HINDRANCE_STACKALLOC] = {NO_PROFILE "has both a stackalloc and a loop",
                              "If it is hot, move the loop into a method of its own, and pass it "
                              "the span."},
    [HINDRANCE_LOOP_IN_HANDLER] = {NO_PROFILE "has a loop in a catch or a finally",
                                   "If it is hot, move that loop into a method of its own."},
    [HINDRANCE_TAIL_CALL] = {NO_PROFILE "has an explicit tail call",
                             "If it is hot and needs no tail calls, compile it without them."},
    [HINDRANCE_ATTRIBUTE] = {NO_PROFILE "is marked AggressiveOptimization",
                             "Remove the attribute. Tiering optimises a hot method better."},
    [HINDRANCE_OSR] = {"stayed in its OSR version, which replaced a running loop and is optimised "
                       "less well than tier 1",
                       "If it is hot, move the work of the loop into a method that is called for "
                       "each batch. That reaches tier 1 after 30 calls."},
};

const char *reason_phrase(enum compilation_reason reason)
{
    return reasons[reason].cause;
}

const char *reason_remedy(enum compilation_reason reason, uint64_t features)
{
    if (reason == WHY_READY_TO_RUN_OFF && features & FEATURE_NO_READY_TO_RUN)
        return "DOTNET_ReadyToRun=0 disables the precompiled code that they have. Unset that "
               "variable, and COMPlus_ReadyToRun.";
    return reasons[reason].remedy;
}

bool reason_is_curable(enum compilation_reason reason)
{
    return reason == WHY_NOT_READY_TO_RUN || reason == WHY_READY_TO_RUN_OFF ||
           reason == WHY_GENERIC;
}

const char *hindrance_cause(enum hindrance hindrance)
{
    return hindrances[hindrance].cause;
}

const char *hindrance_remedy(enum hindrance hindrance)
{
    return hindrances[hindrance].remedy;
}
