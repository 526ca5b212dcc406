#include "agent/core/degradation.h"

#include <stdatomic.h>
#include <stddef.h>

#include "os/own_memory.h"
#include "os/own_process.h"
#include "record/records.h"

// clang-format off
static const struct degradation_notice notices[DEGRADATION_COUNT] = {
    [DEGRADATION_MEMORY] = {
        "The agent ran out of memory, so some names, creators, IL, times or slow calls may be "
        "missing or cut short.", .lingers = true},
    [DEGRADATION_THREAD] = {
        "The agent could not follow a thread, so some of its compilations may lack their creator, "
        "their time or their outcome.", .lingers = true},
    [DEGRADATION_WORKER] = {
        "The agent could not use its worker thread in time, so some creators and stacks are "
        "missing."},
    [DEGRADATION_PROBES] = {
        "The agent could not place or remove probes in time, so their counts may be too low."},
    [DEGRADATION_CODE_READING] = {
        "The agent could not read " OWN_MEMORY_SOURCE ", so some source lines may be too early, "
        "and some calls and P/Invokes lack their target.", .lingers = true},
    [DEGRADATION_NATIVE_NAMES] = {
        "The agent could not look up some function pointers, so they lack their library and "
        "symbol."},
    [DEGRADATION_COMMAND] = {
        "The command line is unknown: the agent could not read " OWN_COMMAND_LINE_SOURCE "."},
    [DEGRADATION_MULTICORE_JIT] = {
        "The program asks for multicore JIT, which the runtime turns off while a profiler follows "
        "the JIT. The start was measured without it, and may be quicker unrecorded.",
        .is_minor = true, .features_off = FEATURE_SPARE_PROCESSOR},
};
// clang-format on

static atomic_bool is_noted[DEGRADATION_COUNT];
static atomic_uint_fast64_t reported_in[DEGRADATION_COUNT]; // a session's number

void degradation_note(enum degradation degradation)
{
    is_noted[degradation] = true;
}

const struct degradation_notice *degradation_take(enum degradation degradation, uint64_t session)
{
    if (!is_noted[degradation])
        return NULL;
    is_noted[degradation] = notices[degradation].lingers;
    bool is_new = atomic_exchange(&reported_in[degradation], session) != session;
    return is_new ? &notices[degradation] : NULL;
}
