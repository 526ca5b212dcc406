// Knows which dynamic methods of a process still live, so that a leak's example can be one that
// survived, and a churn's one that did not. It takes one bit for each, and is for one thread.
#pragma once

#include "base/map.h"
#include "record/records.h"

// Zeroed memory is empty.
struct live_ids {
    struct map runs;        // a bit for each id of a run of 64, by creator and run
    struct map first_freed; // an id, by the creator plus one
    uint64_t last_key;      // that was looked up there
};

void live_ids_free(struct live_ids *ids);
// Takes any record. False when memory runs out.
bool live_ids_apply(struct live_ids *ids, const struct record *record);
// Fills an empty map with the oldest live id of each creator, under the creator plus one.
bool live_ids_find_oldest(const struct live_ids *ids, struct map *oldest);
// For a method that lives, gives one of its creator's that was freed, if there is any. Otherwise
// gives it back.
uint64_t live_ids_prefer_freed(const struct live_ids *ids, uint64_t creator, uint64_t id);
