#include "analysis/findings/startup.h"

#include "base/hash.h"
#include "record/checkpoint.h"

#include <stdlib.h>

#define SLOW_NS (500 * NS_PER_MS)
#define NEEDLESS_NS (100 * NS_PER_MS) // for code that is precompiled already

void startup_free(struct startup *startup)
{
    map_free_with_values(&startup->shares);
}

static bool add_share(struct startup *startup, struct startup_share part)
{
    struct map_slot *slot = map_insert(&startup->shares, hash_pair(part.image, part.class));
    if (!slot || (!slot->pointer && !(slot->pointer = calloc(1, sizeof part))))
        return false;
    startup_share_add(slot->pointer, part);
    return true;
}

static bool adopt(struct startup *startup, const struct event *event)
{
    const struct record_checkpoint *checkpoint = &event->record->checkpoint;
    // The agent summed what was dropped up to the end that it found, which the user cannot move.
    startup->was_missed |=
        startup->clock.given_ns || cursor_missed(event->cursor)->origins[ORIGIN_EARLIER];
    startup_free(startup);
    struct reader classes = start_clock_adopt(&startup->clock, checkpoint);
    struct reader shares = reader_of(checkpoint->startup);
    for (struct startup_share share; startup_share_next(&shares, &share);) {
        share.class = reader_varint(&classes);
        if (!add_share(startup, share))
            return false;
    }
    return true;
}

bool startup_apply(struct startup *startup, const struct event *event)
{
    const struct record *record = event->record;
    if (record->type == RECORD_CHECKPOINT)
        return adopt(startup, event);
    start_clock_apply(&startup->clock, record);
    if (record->type != RECORD_COMPILATION)
        return true;
    startup->was_missed |= record->compilation.origin == ORIGIN_EARLIER;
    uint64_t class = 0;
    return !start_class_of(&startup->clock, &record->compilation, &class) ||
           add_share(startup, startup_share_of(&record->compilation, class));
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

// The first release recorded no reasons, but it did record which modules had precompiled code.
static enum compilation_reason reason_of(uint64_t class, const struct record_image *image)
{
    uint64_t reason = class & START_CLASS_REASON;
    if (reason && reason < WHY_COUNT)
        return (enum compilation_reason)reason;
    return image && (image->flags & (IMAGE_ON_DISK | IMAGE_READY_TO_RUN)) == IMAGE_ON_DISK
               ? WHY_NOT_READY_TO_RUN
               : WHY_UNKNOWN;
}

bool startup_judge(const struct startup *startup, const struct cursor *cursor, uint64_t now_ns,
                   struct arena *arena, struct slow_start *slow)
{
    *slow = (struct slow_start){.end = start_clock_end(&startup->clock, now_ns)};
    struct cost_table assemblies = {0};
    struct startup_share sum = {0};
    bool done = true;
    for (const struct map_slot *slot = NULL; done && (slot = map_next(&startup->shares, slot));) {
        const struct startup_share *share = slot->pointer;
        if (!share || (share->class & START_CLASS_AFTER_PAUSE && !startup->clock.ready_ns))
            continue;
        const struct record_image *image = cursor_image(cursor, share->image);
        enum compilation_reason reason = reason_of(share->class, image);
        startup_share_add(&sum, *share);
        slow->blocking_ns[reason] += share->cost.blocking_ns;
        done = assemblies_charge(&assemblies, image, KIND_METHOD, share->cost);
    }
    for (size_t i = 0; i < cost_table_count(&assemblies); i++)
        if (cost_table_at(&assemblies, i)->cost.blocking_ns)
            rank(slow, cost_table_at(&assemblies, i));
    slow->cost = sum.cost;
    slow->slowest = sum.slowest.id;
    if (startup->was_missed ||
        (sum.cost.blocking_ns < SLOW_NS && slow->blocking_ns[WHY_READY_TO_RUN_OFF] < NEEDLESS_NS))
        *slow = (struct slow_start){0};
    for (size_t i = 0; i < slow->assembly_count; i++) {
        struct span *name = &slow->assemblies[i].name;
        *name = arena_copy(arena, name->size ? *name : span_of("(unknown)"));
        done = done && name->data;
    }
    cost_table_free(&assemblies);
    return done;
}
