#include "analysis/findings/clues.h"

static void keep_earlier(uint64_t *kept, uint64_t id)
{
    if (id && (!*kept || id < *kept))
        *kept = id;
}

static void keep_greater(uint64_t *kept, uint64_t other)
{
    if (other > *kept)
        *kept = other;
}

static uint64_t size_of(const struct record_holder *holder)
{
    return holder ? holder->count + holder->earlier : 0;
}

static void held_merge(struct held *sum, const struct held *part)
{
    sum->count += part->count;
    sum->earlier += part->earlier;
    sum->bodies += part->bodies;
    keep_earlier(&sum->oldest, part->oldest);
    sum->retained_bytes += part->retained_bytes;
    sum->added += part->added;
    sum->gained += part->gained;
    if (size_of(part->chief) > size_of(sum->chief))
        sum->chief = part->chief;
}

void clues_merge(struct clues *sum, const struct clues *part)
{
    keep_earlier(&sum->oldest_live, part->oldest_live);
    keep_greater(&sum->newest, part->newest);
    sum->earlier_live += part->earlier_live;
    sum->earlier_evicted += part->earlier_evicted;
    sum->told_contexts += part->told_contexts;
    keep_greater(&sum->told_age, part->told_age);
    keep_earlier(&sum->told_module, part->told_module);
    keep_greater(&sum->bytes_each, part->bytes_each);
    sum->is_library_call |= part->is_library_call;
    held_merge(&sum->methods, &part->methods);
    held_merge(&sum->modules, &part->modules);
}

bool circumstances_are_stuck(const struct circumstances *around)
{
    // The thread is looked at only after a forced collection, and the program's own may follow.
    enum {
        LATER_COLLECTIONS = 3
    };
    const struct ledger_clock *clock = &around->clock;
    return clock->stuck_epoch && clock->stuck_epoch + LATER_COLLECTIONS >= clock->ended_epoch;
}
