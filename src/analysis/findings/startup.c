#include "analysis/findings/startup.h"

#include "base/clock.h"
#include "record/checkpoint.h"

#define SLOW_NS (500 * NS_PER_MS)

void startup_free(struct startup *startup)
{
    cost_table_free(&startup->assemblies);
    *startup = (struct startup){0};
}

static bool adopt(struct startup *startup, const struct event *event)
{
    bool was_missed = startup->was_missed || cursor_missed(event->cursor)->origins[ORIGIN_EARLIER];
    startup_free(startup);
    startup->was_missed = was_missed;
    struct reader shares = reader_of(event->record->checkpoint.startup);
    for (struct startup_share share; startup_share_next(&shares, &share);) {
        cost_add(&startup->cost, share.cost);
        if (share.slowest.amount > startup->slowest_ns) {
            startup->slowest = share.slowest.id;
            startup->slowest_ns = share.slowest.amount;
        }
        if (!assemblies_charge(&startup->assemblies, cursor_image(event->cursor, share.image),
                               KIND_METHOD, share.cost))
            return false;
    }
    return true;
}

bool startup_apply(struct startup *startup, const struct event *event)
{
    if (event->record->type == RECORD_CHECKPOINT)
        return adopt(startup, event);
    if (event->record->type != RECORD_COMPILATION)
        return true;
    const struct record_compilation *method = &event->record->compilation;
    startup->was_missed |= method->origin == ORIGIN_EARLIER;
    if (!compilation_is_startup(method))
        return true;
    struct cost cost = cost_of(method);
    cost_add(&startup->cost, cost);
    if (cost.blocking_ns > startup->slowest_ns) {
        startup->slowest = method->id;
        startup->slowest_ns = cost.blocking_ns;
    }
    return assemblies_charge(&startup->assemblies, event->image, KIND_METHOD, cost);
}

static void rank(struct slow_start *slow, const struct cost_row *row)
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
    for (size_t i = 0; i < cost_table_count(&startup->assemblies); i++) {
        const struct cost_row *row = cost_table_at(&startup->assemblies, i);
        if (row->marks & ASSEMBLY_PRECOMPILABLE)
            slow->precompilable_ns += row->cost.blocking_ns;
        if (row->cost.blocking_ns)
            rank(slow, row);
    }
    return !startup->was_missed && startup->cost.blocking_ns >= SLOW_NS;
}
