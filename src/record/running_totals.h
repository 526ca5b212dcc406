// The totals of one process, which are summed record by record and stored in each checkpoint. They
// leave out unfinished compilations. The struct is plain data, and is not thread-safe.
#pragma once

#include "base/codec.h"
#include "record/cost.h"

// Zeroed memory is empty totals. Every field is a uint64_t that only grows.
struct running_totals {
    struct cost kinds[KIND_COUNT];
    struct cost tiers[TIER_COUNT];
    uint64_t freed_bytes[KIND_COUNT];
    uint64_t statuses[STATUS_COUNT];
    uint64_t origins[ORIGIN_COUNT];
    uint64_t discarded;
    uint64_t collections[3];
    uint64_t module_loads;
    uint64_t module_unloads;
    uint64_t forced_collections;
    uint64_t forced_pause_ns;
};

// Applies a record of any type.
void running_totals_apply(struct running_totals *totals, const struct record *record);
// Subtracts field by field.
struct running_totals running_totals_less(const struct running_totals *whole,
                                          const struct running_totals *part);
uint64_t running_totals_compilations(const struct running_totals *totals);
void running_totals_fields(struct codec *codec, struct running_totals *totals);
