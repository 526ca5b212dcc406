#include "agent/runtime/jit_gate.h"

#include "base/clock.h"

#include <stdatomic.h>

// A compilation under way may need a thread that waits at the gate, or may simply be long. So the
// gate opens again after a short wait, and the attempt is repeated.
#define DRAIN_NS (30 * NS_PER_MS)
#define BREATHER_NS (20 * NS_PER_MS)
#define LONGEST_HOLD_NS (150 * NS_PER_MS)
#define POLL_NS (NS_PER_MS / 4)
#define LULL_NS (3 * NS_PER_MS)
#define LONGEST_REST_NS (60 * NS_PER_MS)
#define STUCK_MEMORY_NS (10 * NS_PER_SECOND)

enum {
    MOST_ATTEMPTS = 60
};

static atomic_int shutting;   // threads that hold the gate shut
static atomic_int requesting; // those of them that have stopped waiting for the JIT
static atomic_int compiling;  // threads
static atomic_uint arrivals;

// How many compilations outlasted every attempt, as one does that is blocked in the program's own
// resolver. They are tolerated for a while, because waiting for them again before each batch would
// stretch a wide probe over minutes.
static atomic_int stuck;
static atomic_uint_fast64_t stuck_until_ns;

static void pause_for(uint64_t duration_ns)
{
    (void)nanosleep(&(struct timespec){.tv_nsec = (long)duration_ns}, NULL);
}

// Returns how many compilations were still under way when it stopped waiting.
static int drain(int tolerated)
{
    uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + DRAIN_NS;
    int left = 0;
    while ((left = compiling) > tolerated && clock_ns(CLOCK_MONOTONIC) < deadline)
        pause_for(POLL_NS);
    return left;
}

void jit_gate_shut(void)
{
    int tolerated = clock_ns(CLOCK_MONOTONIC) < stuck_until_ns ? stuck : 0;
    shutting++;
    int fewest = drain(tolerated);
    for (int attempt = 1; fewest > tolerated && attempt < MOST_ATTEMPTS; attempt++) {
        shutting--;
        pause_for(BREATHER_NS);
        shutting++;
        int left = drain(tolerated);
        fewest = left < fewest ? left : fewest;
    }
    stuck = fewest;
    if (fewest > tolerated)
        stuck_until_ns = clock_ns(CLOCK_MONOTONIC) + STUCK_MEMORY_NS;
    requesting++;
}

void jit_gate_open(void)
{
    requesting--;
    shutting--;
}

void jit_gate_rest(void)
{
    uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + LONGEST_REST_NS;
    for (bool is_busy = true; is_busy && clock_ns(CLOCK_MONOTONIC) < deadline;) {
        unsigned before = arrivals;
        pause_for(LULL_NS);
        is_busy = arrivals != before || compiling > stuck;
    }
}

void jit_gate_enter(void)
{
    arrivals++;
    // The thread counts itself before it looks at the gate. So whoever shuts the gate either sees
    // this thread, or is seen by it.
    compiling++;
    for (uint64_t deadline = 0; shutting;) {
        uint64_t now = clock_ns(CLOCK_MONOTONIC);
        deadline = deadline ? deadline : now + LONGEST_HOLD_NS;
        if (now >= deadline)
            return;
        compiling--;
        while (shutting && clock_ns(CLOCK_MONOTONIC) < deadline)
            pause_for(POLL_NS);
        compiling++;
    }
}

void jit_gate_leave(void)
{
    compiling--;
}

bool jit_gate_forbids_inlining(void)
{
    return requesting > 0;
}
