#include "analysis/report/repeats.h"

#include "base/hash.h"

#include <stdlib.h>

enum {
    MOST_COUNTED = 256 * 1024,
    TIMES_AS_OFTEN = 3
};

static bool raise_to(struct map *most, uint64_t key, uint64_t count)
{
    struct map_slot *slot = map_insert(most, key);
    if (slot && slot->number < count)
        slot->number = count;
    return slot != NULL;
}

bool repeats_add(struct repeats *repeats, uint64_t process, uint64_t site, uint64_t thing)
{
    uint64_t key = hash_pair(site, thing);
    struct repeat *repeat = map_get(&repeats->counts, key);
    if (!repeat && repeats->counts.count >= MOST_COUNTED)
        return true;
    if (!repeat &&
        !((repeat = calloc(1, sizeof *repeat)) && map_put(&repeats->counts, key, repeat))) {
        free(repeat);
        return false;
    }
    uint64_t count = (repeat->process == process ? repeat->count : 0) + 1;
    *repeat =
        (struct repeat){site, thing, process, count, count > repeat->most ? count : repeat->most};
    return raise_to(&repeats->of_site, site, count) && raise_to(&repeats->of_thing, thing, count);
}

uint64_t repeats_outgrown(const struct repeats *before, const struct repeat *repeat)
{
    // Taking a cache away often moves the site, as from a static constructor. And the same change
    // may have altered the code. So either is enough to recognise it.
    const struct repeat *same = map_get(&before->counts, hash_pair(repeat->site, repeat->thing));
    const struct map_slot *moved = map_find(&before->of_thing, repeat->thing);
    const struct map_slot *altered = map_find(&before->of_site, repeat->site);
    uint64_t count = moved ? moved->number : 0;
    if (same)
        count = same->most;
    else if (altered)
        count = altered->number;
    return repeat->most / TIMES_AS_OFTEN >= count ? count : 0;
}

void repeats_free(struct repeats *repeats)
{
    map_free_with_values(&repeats->counts);
    map_free(&repeats->of_site);
    map_free(&repeats->of_thing);
}
