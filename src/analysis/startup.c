#include "analysis/startup.h"

#include "base/clock.h"

#define STARTUP_NS (60 * NS_PER_SECOND)
#define SLOW_NS (500 * NS_PER_MS)

void startup_free(struct startup *startup)
{
    tally_free(&startup->assemblies);
    *startup = (struct startup){0};
}

bool startup_apply(struct startup *startup, const struct event *event)
{
    if (event->record->type != RECORD_COMPILATION)
        return true;
    const struct record_compilation *method = &event->record->compilation;
    // What has a creator is charged to that.
    if (method->kind != KIND_METHOD || method->origin == ORIGIN_AGENT || method->shape ||
        method->creator || method->start_ns >= STARTUP_NS)
        return true;
    struct cost cost = cost_of(method);
    cost_add(&startup->cost, cost);
    if (cost.blocking_ns > startup->slowest_ns) {
        startup->slowest = method->id;
        startup->slowest_ns = cost.blocking_ns;
    }
    return assemblies_reducer(&startup->assemblies).take(&startup->assemblies, event) ==
           REDUCE_MORE;
}

static void rank(struct slow_start *slow, const struct tally_row *row)
{
    if (slow->assembly_count < STARTUP_ASSEMBLIES)
        slow->assembly_count++;
    else if (row->cost.blocking_ns <= slow->assemblies[STARTUP_ASSEMBLIES - 1].cost.blocking_ns)
        return;
    size_t place = slow->assembly_count - 1;
    for (; place && slow->assemblies[place - 1].cost.blocking_ns < row->cost.blocking_ns; place--)
        slow->assemblies[place] = slow->assemblies[place - 1];
    slow->assemblies[place] = *row;
}

bool startup_judge(const struct startup *startup, struct slow_start *slow)
{
    *slow = (struct slow_start){.cost = startup->cost, .slowest = startup->slowest};
    for (size_t i = 0; i < tally_count(&startup->assemblies); i++) {
        const struct tally_row *row = tally_at(&startup->assemblies, i);
        if (row->marks & ASSEMBLY_PRECOMPILABLE)
            slow->precompilable_ns += row->cost.blocking_ns;
        if (row->cost.blocking_ns)
            rank(slow, row);
    }
    return startup->cost.blocking_ns >= SLOW_NS;
}
