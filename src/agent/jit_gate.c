#include "agent/jit_gate.h"

#include "base/clock.h"

#include <stdatomic.h>
#include <stdbool.h>

// A compilation under way may need a thread that waits at the gate, or may simply be long. So the
// gate opens again after a short wait, and the attempt is repeated.
#define DRAIN_NS (30 * NS_PER_MS)
#define BREATHER_NS (20 * NS_PER_MS)
#define LONGEST_HOLD_NS NS_PER_SECOND
#define POLL_NS (NS_PER_MS / 10)

enum {
    MOST_ATTEMPTS = 60
};

static atomic_bool is_shut;
static atomic_int compiling; // threads

static void pause_for(uint64_t duration_ns)
{
    (void)nanosleep(&(struct timespec){.tv_nsec = (long)duration_ns}, NULL);
}

void jit_gate_shut(void)
{
    for (int attempt = 1;; attempt++) {
        is_shut = true;
        uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + DRAIN_NS;
        while (compiling && clock_ns(CLOCK_MONOTONIC) < deadline)
            pause_for(POLL_NS);
        if (!compiling || attempt == MOST_ATTEMPTS)
            return;
        is_shut = false;
        pause_for(BREATHER_NS);
    }
}

void jit_gate_open(void)
{
    is_shut = false;
}

void jit_gate_enter(void)
{
    // Counted first, so that whoever shuts the gate either sees this thread or is seen by it.
    compiling++;
    for (uint64_t deadline = 0; is_shut;) {
        uint64_t now = clock_ns(CLOCK_MONOTONIC);
        deadline = deadline ? deadline : now + LONGEST_HOLD_NS;
        if (now >= deadline)
            return;
        compiling--;
        while (is_shut && clock_ns(CLOCK_MONOTONIC) < deadline)
            pause_for(POLL_NS);
        compiling++;
    }
}

void jit_gate_leave(void)
{
    compiling--;
}
