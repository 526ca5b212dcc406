#include "agent/core/degradation.h"

#include "agent/core/agent.h"
#include "agent/journal/journal.h"

#include <stdatomic.h>
#include <stddef.h>

static const struct {
    const char *text;
    bool lingers; // its effects stay in tables that later sessions use
    bool is_aside;
} notices[DEGRADATION_COUNT] = {
    [DEGRADATION_MEMORY] = {"The agent ran out of memory, so some names, creators, IL, times or "
                            "slow calls may be missing or cut short.",
                            true},
    [DEGRADATION_THREAD] = {"The agent could not follow a thread, so some of its compilations may "
                            "lack their creator, their time or their outcome.",
                            true},
    [DEGRADATION_WORKER] = {"The agent could not use its worker thread in time, so some creators "
                            "and stacks are missing."},
    [DEGRADATION_PROBES] = {"The agent could not place or remove probes in time, so their counts "
                            "may be too low."},
    [DEGRADATION_CODE_READING] =
        {"The agent could not read /proc/self/mem, so some source lines may "
         "be too early, and some calls and P/Invokes lack their target.",
         true},
    [DEGRADATION_NATIVE_NAMES] =
        {"The agent could not look up some function pointers, so they lack "
         "their library and symbol."},
    [DEGRADATION_COMMAND] = {"The command line is unknown: the agent could not read "
                             "/proc/self/cmdline."},
    [DEGRADATION_MULTICORE_JIT] =
        {"The program asks for multicore JIT, which the runtime turns off "
         "while a profiler follows the JIT. The start was measured without "
         "it, and may be quicker unrecorded.",
         .is_aside = true},
};

static atomic_bool is_noted[DEGRADATION_COUNT];
static atomic_uint_fast64_t said_in[DEGRADATION_COUNT]; // a session

void degradation_note(enum degradation degradation)
{
    is_noted[degradation] = true;
}

void degradations_report(void)
{
    uint64_t session = agent.session;
    for (size_t i = 0; session && i < DEGRADATION_COUNT; i++) {
        if (!is_noted[i])
            continue;
        is_noted[i] = notices[i].lingers;
        if (atomic_exchange(&said_in[i], session) == session)
            continue;
        if (notices[i].is_aside)
            journal_aside(notices[i].text);
        else
            journal_notice(0, notices[i].text);
    }
}

// The linker sends all of the agent's allocations through these (cmake/agent.cmake), so that none
// can fail unsaid, also in the libraries that know nothing of the recording.
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);

static void *checked(void *block)
{
    if (!block)
        degradation_note(DEGRADATION_MEMORY);
    return block;
}

__attribute__((used)) void *__wrap_malloc(size_t size)
{
    return checked(__real_malloc(size));
}

__attribute__((used)) void *__wrap_calloc(size_t count, size_t size)
{
    return checked(__real_calloc(count, size));
}

__attribute__((used)) void *__wrap_realloc(void *block, size_t size)
{
    return checked(__real_realloc(block, size));
}
