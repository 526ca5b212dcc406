#include "analysis/figures/families.h"

static bool is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

// Whether any of the word's eight bytes is from 0x30 to 0x3F, a range that includes the digits.
static bool may_hold_digit(uint64_t word)
{
    const uint64_t ones = 0x0101010101010101U;
    uint64_t others = (word ^ 0x30 * ones) & 0xF0 * ones;
    return (others - ones) & ~others & 0x80 * ones;
}

// Writes the family's name into `storage`. A name that is too long is cut, and ends with '*'.
static struct span family_of(struct span name, uint8_t storage[LONGEST_FAMILY_NAME])
{
    size_t size = 0;
    size_t i = 0;
    // Most of a name comes before its first digit, so that part is copied eight bytes at a time.
    for (uint64_t word = 0; i + sizeof word <= name.size && i + sizeof word < LONGEST_FAMILY_NAME;
         size = i += sizeof word) {
        memcpy(&word, name.data + i, sizeof word);
        if (may_hold_digit(word))
            break;
        memcpy(storage + i, &word, sizeof word);
    }
    while (i < name.size) {
        if (size == LONGEST_FAMILY_NAME - 1) {
            storage[size++] = '*';
            break;
        }
        uint8_t byte = name.data[i++];
        storage[size++] = is_digit(byte) ? '*' : byte;
        if (is_digit(byte) && size < LONGEST_FAMILY_NAME - 1)
            while (i < name.size && is_digit(name.data[i]))
                i++;
    }
    return (struct span){storage, size};
}

static enum reduction take(void *state, const struct event *event)
{
    struct cost_table *families = state;
    const struct record_compilation *compilation = &event->record->compilation;
    bool emitted = event->image && (event->image->flags & IMAGE_EMITTED);
    if (compilation->kind == KIND_METHOD && !emitted)
        return REDUCE_MORE;

    uint8_t storage[LONGEST_FAMILY_NAME];
    struct span name = family_of(compilation->name, storage);
    bool has_room = cost_table_count(families) < MOST_FAMILIES || cost_table_find(families, name);
    struct cost_row *row = cost_table_insert(families, has_room ? name : span_of(OTHER_FAMILIES));
    if (!row)
        return REDUCE_OUT_OF_MEMORY;
    cost_add(&row->cost, cost_of(compilation));
    return REDUCE_MORE;
}

struct reducer families_reducer(struct cost_table *families)
{
    return (struct reducer){
        .state = families, .types = RECORDS_OF(RECORD_COMPILATION), .take = take};
}
