#include "agent/runtime/pauses.h"

#include <stdatomic.h>

// Forced collections come ever more rarely, so no compilation lasts through more than this.
enum {
    KEPT = 16
};

static struct {
    atomic_uint_fast64_t start_ns, end_ns;
} pauses[KEPT];
static atomic_uint_fast64_t count;

void pauses_add(uint64_t start_ns, uint64_t end_ns)
{
    pauses[count % KEPT].start_ns = start_ns;
    pauses[count % KEPT].end_ns = end_ns;
    count++;
}

void pauses_forget(void)
{
    count = 0;
}

uint64_t pauses_count(void)
{
    return count;
}

uint64_t pauses_latest_ns(void)
{
    uint64_t known = count;
    return known ? pauses[(known - 1) % KEPT].end_ns - pauses[(known - 1) % KEPT].start_ns : 0;
}

uint64_t pauses_between(uint64_t from_ns, uint64_t to_ns)
{
    uint64_t paused_ns = 0;
    uint64_t known = count;
    // The oldest slot is not read, because the next pause may be being written there.
    for (uint64_t age = 1; age <= known && age < KEPT; age++) {
        uint64_t start_ns = pauses[(known - age) % KEPT].start_ns;
        uint64_t end_ns = pauses[(known - age) % KEPT].end_ns;
        if (end_ns <= from_ns)
            break;
        if (end_ns <= to_ns)
            paused_ns += end_ns - (start_ns > from_ns ? start_ns : from_ns);
    }
    return paused_ns;
}
