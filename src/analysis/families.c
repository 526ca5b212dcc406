#include "analysis/families.h"

static bool is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

static struct span fold(struct span name, uint8_t storage[LONGEST_FAMILY_NAME])
{
    size_t size = 0;
    for (size_t i = 0; i < name.size; i++) {
        if (size == LONGEST_FAMILY_NAME - 1) {
            storage[size++] = '*';
            break;
        }
        if (!is_digit(name.data[i]))
            storage[size++] = name.data[i];
        else if (i == 0 || !is_digit(name.data[i - 1]))
            storage[size++] = '*';
    }
    return (struct span){storage, size};
}

static enum reduction take(void *state, const struct event *event)
{
    struct tally *families = state;
    const struct record_compilation *compilation = &event->record->compilation;
    bool emitted = event->image && (event->image->flags & IMAGE_EMITTED);
    if (compilation->kind == KIND_METHOD && !emitted)
        return REDUCE_MORE;

    uint8_t storage[LONGEST_FAMILY_NAME];
    struct span name = fold(compilation->name, storage);
    struct tally_row *row = tally_find(families, name);
    if (!row)
        row = tally_insert(families,
                           tally_count(families) < MOST_FAMILIES ? name : span_of(OTHER_FAMILIES));
    if (!row)
        return REDUCE_OUT_OF_MEMORY;
    cost_add(&row->cost, cost_of(compilation));
    return REDUCE_MORE;
}

struct reducer families_reducer(struct tally *families)
{
    return (struct reducer){
        .state = families, .types = RECORDS_OF(RECORD_COMPILATION), .take = take};
}
