#include "record/running_totals.h"

union numbers {
    struct running_totals totals;
    uint64_t all[sizeof(struct running_totals) / sizeof(uint64_t)];
};

_Static_assert(sizeof(struct running_totals) == 61 * sizeof(uint64_t),
               "The fields travel in their order: add at the end, and describe them in format.md.");

static void add_compilation(struct running_totals *totals,
                            const struct record_compilation *compilation)
{
    if (compilation->status == STATUS_UNFINISHED)
        return;
    struct cost cost = cost_of(compilation);
    cost_add(&totals->kinds[compilation->kind], cost);
    cost_add(&totals->tiers[compilation->tier], cost);
    totals->statuses[compilation->status]++;
    totals->origins[compilation->origin]++;
    totals->discarded += (compilation->flags & COMPILED_IN_VAIN) != 0;
}

void running_totals_apply(struct running_totals *totals, const struct record *record)
{
    switch (record->type) {
    case RECORD_COMPILATION:
        add_compilation(totals, &record->compilation);
        break;
    case RECORD_FREE:
        totals->freed_bytes[record->free.kind] += record->free.code_bytes;
        break;
    case RECORD_MODULE_LOAD:
        totals->module_loads++;
        break;
    case RECORD_MODULE_UNLOAD:
        totals->module_unloads++;
        totals->freed_bytes[KIND_METHOD] += record->module_unload.method_bytes;
        totals->freed_bytes[KIND_STUB] += record->module_unload.stub_bytes;
        break;
    case RECORD_COLLECTION:
        totals->collections[record->collection.generation]++;
        totals->forced_collections += record->collection.pause_ns != 0;
        totals->forced_pause_ns += record->collection.pause_ns;
        break;
    default:
        break;
    }
}

struct running_totals running_totals_less(const struct running_totals *whole,
                                          const struct running_totals *part)
{
    union numbers rest = {*whole};
    const union numbers taken = {*part};
    for (size_t i = 0; i < COUNT_OF(rest.all); i++)
        rest.all[i] -= taken.all[i];
    return rest.totals;
}

uint64_t running_totals_compilations(const struct running_totals *totals)
{
    return totals->statuses[STATUS_OK] + totals->statuses[STATUS_FAILED];
}

void running_totals_fields(struct codec *codec, struct running_totals *totals)
{
    union numbers numbers = {*totals};
    for (size_t i = 0; i < COUNT_OF(numbers.all); i++)
        codec_number(codec, &numbers.all[i]);
    *totals = numbers.totals;
}
