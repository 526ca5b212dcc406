#include "record/checkpoint.h"

#include "base/codec.h"

#include <stdlib.h>

_Static_assert(sizeof(struct creator_stats) == 1472, "creator_stats_fields must list every field.");

// The codec for an unsigned field of `size` bytes.
static void narrow_number(struct codec *c, void *field, size_t size)
{
    uint64_t number = 0;
    memcpy(&number, field, size);
    codec_number(c, &number);
    memcpy(field, &number, size);
}

static void flag(struct codec *c, bool *field)
{
    uint64_t number = *field;
    codec_number(c, &number);
    *field = number != 0;
}

// The codec for up to 64 numbers, most of them zero. It stores a bit mask of the numbers that are
// not zero, and then those numbers in zigzag encoding.
static void sparse_numbers(struct codec *c, uint32_t *numbers, size_t count)
{
    uint64_t mask = 0;
    for (size_t i = 0; i < count; i++)
        mask |= (uint64_t)(numbers[i] != 0) << i;
    codec_number(c, &mask);
    for (size_t i = 0; i < count; i++) {
        if (!(mask >> i & 1))
            continue;
        uint32_t zigzag = numbers[i] << 1 ^ (0U - (numbers[i] >> 31));
        narrow_number(c, &zigzag, sizeof zigzag);
        numbers[i] = zigzag >> 1 ^ (0U - (zigzag & 1));
    }
}

static void population_fields(struct codec *c, struct population *population)
{
    codec_number(c, &population->made);
    if (!population->made)
        return;
    codec_number(c, &population->freed);
    codec_number(c, &population->first_ns);
    codec_number(c, &population->last_ns);
    codec_number(c, &population->last_made_ns);
    codec_number(c, &population->newest_epoch);
    narrow_number(c, &population->greatest_freed_age, sizeof population->greatest_freed_age);
    sparse_numbers(c, population->live, COUNT_OF(population->live));
    sparse_numbers(c, (uint32_t *)population->growth, COUNT_OF(population->growth));
    c->in.failed |= !c->out && !population_is_sound(population);
}

static void sketch_fields(struct codec *c, struct sketch *sketch)
{
    flag(c, &sketch->is_estimate);
    narrow_number(c, &sketch->count, sizeof sketch->count);
    c->in.failed |= sketch->count > SKETCH_SIZE;
    uint32_t previous = 0;
    for (size_t i = 0; i < sketch->count && i < SKETCH_SIZE; i++) {
        uint32_t step = sketch->smallest[i] - previous;
        narrow_number(c, &step, sizeof step);
        previous = sketch->smallest[i] = previous + step;
    }
}

static void extreme_fields(struct codec *c, struct extreme *extreme)
{
    codec_number(c, &extreme->id);
    codec_number(c, &extreme->amount);
}

static void pattern_fields(struct codec *c, struct creator_stats *stats)
{
    flag(c, &stats->has_other_patterns);
    struct span text = span_of(stats->pattern);
    codec_bytes(c, &text);
    if (text.size && text.size < sizeof stats->pattern)
        memmove(stats->pattern, text.data, text.size);
}

static void creator_stats_fields(struct codec *c, struct creator_stats *stats)
{
    codec_number(c, &stats->compilations);
    codec_number(c, &stats->jit_ns);
    codec_number(c, &stats->code_bytes);
    codec_number(c, &stats->freed_bytes);
    codec_number(c, &stats->failed);
    codec_number(c, &stats->by_first_use);
    population_fields(c, &stats->methods);
    codec_number(c, &stats->loaded_methods);
    codec_number(c, &stats->hashed_methods);
    sketch_fields(c, &stats->bodies);
    sketch_fields(c, &stats->shapes);
    population_fields(c, &stats->modules);
    codec_number(c, &stats->permanent_modules);
    codec_number(c, &stats->module_names);
    codec_number(c, &stats->newest_unloaded);
    codec_number(c, &stats->example);
    extreme_fields(c, &stats->slowest);
    extreme_fields(c, &stats->largest);
    codec_number(c, &stats->simultaneous);
    codec_number(c, &stats->latest_body);
    codec_number(c, &stats->latest_end_ns);
    pattern_fields(c, stats);
    codec_number(c, &stats->loaded_bytes);
    population_fields(c, &stats->types);
    codec_number(c, &stats->first_method);
    codec_number(c, &stats->created_types);
    codec_number(c, &stats->emit_ns);
}

static void module_fields(struct codec *c, struct live_module *module)
{
    codec_number(c, &module->creator);
    codec_number(c, &module->epoch);
    codec_number(c, &module->code_bytes);
    narrow_number(c, &module->methods, sizeof module->methods);
    flag(c, &module->is_counted);
}

static void head_fields(struct codec *c, struct ledger *ledger)
{
    codec_number(c, &ledger->most_creators);
    codec_number(c, &ledger->clock.ended_epoch);
    for (size_t i = 0; i < LEDGER_COLLECTIONS; i++)
        codec_number(c, &ledger->clock.ended_ns[i]);
    codec_number(c, &ledger->clock.finalized_epoch);
    codec_number(c, &ledger->clock.stuck_epoch);
}

// Moves an entry's fields into `out` with their length in front, so that a later version can add
// fields.
static void end_entry(struct buffer *entry, struct buffer *out)
{
    buffer_append_counted(out, buffer_span(entry));
    out->failed |= entry->failed;
    buffer_clear(entry);
}

void checkpoint_store_ledger(const struct ledger *ledger, struct buffer *out)
{
    struct buffer entry = {0};
    struct codec codec = {.out = &entry};
    struct ledger head = *ledger;
    head_fields(&codec, &head);
    end_entry(&entry, out);
    buffer_append_varint(out, ledger->creators.count);
    for (const struct map_slot *slot = NULL; (slot = map_next(&ledger->creators, slot));) {
        buffer_append_varint(out, slot->key - 1);
        creator_stats_fields(&codec, slot->pointer);
        end_entry(&entry, out);
    }
    buffer_append_varint(out, ledger->modules.count);
    for (const struct map_slot *slot = NULL; (slot = map_next(&ledger->modules, slot));) {
        buffer_append_varint(out, slot->key);
        module_fields(&codec, slot->pointer);
        end_entry(&entry, out);
    }
    buffer_free(&entry);
}

static bool keep_copy(struct map *map, uint64_t key, const void *value, size_t size)
{
    if (!key || map_find(map, key))
        return true;
    void *copy = malloc(size);
    if (copy && map_put(map, key, memcpy(copy, value, size)))
        return true;
    free(copy);
    return false;
}

bool checkpoint_load_ledger(struct ledger *ledger, struct span stored)
{
    struct ledger loaded = {0};
    struct reader in = reader_of(stored);
    head_fields(&(struct codec){.in = reader_of(reader_counted(&in))}, &loaded);
    bool done = true;
    for (uint64_t left = reader_varint(&in); done && left && !in.failed; left--) {
        uint64_t creator = reader_varint(&in);
        struct codec codec = {.in = reader_of(reader_counted(&in))};
        struct creator_stats stats = {0};
        creator_stats_fields(&codec, &stats);
        // `first_failed` is not stored, because a failure can be explained only if its own record
        // was read. So the value from the records read so far is kept.
        const struct creator_stats *before = map_get(&ledger->creators, creator + 1);
        stats.first_failed = before ? before->first_failed : 0;
        if (!in.failed && !codec.in.failed)
            done = keep_copy(&loaded.creators, creator + 1, &stats, sizeof stats);
    }
    for (uint64_t left = reader_varint(&in); done && left && !in.failed; left--) {
        uint64_t id = reader_varint(&in);
        struct codec codec = {.in = reader_of(reader_counted(&in))};
        struct live_module module = {0};
        module_fields(&codec, &module);
        if (!in.failed && !codec.in.failed)
            done = keep_copy(&loaded.modules, id, &module, sizeof module);
    }
    for (struct ledger_entry entry = {0}; ledger_next(&loaded, &entry);)
        loaded.live_bytes += creator_stats_live_bytes(entry.stats);
    ledger_free(done ? ledger : &loaded);
    if (done)
        *ledger = loaded;
    return done;
}

static int ascending(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void checkpoint_list_creators(struct span stored, struct buffer *creators)
{
    struct reader in = reader_of(stored);
    (void)reader_counted(&in);
    for (uint64_t left = reader_varint(&in); left && !in.failed; left--) {
        buffer_append_u64(creators, reader_varint(&in));
        (void)reader_counted(&in);
    }
    if (creators->size)
        qsort(creators->data, creators->size / sizeof(uint64_t), sizeof(uint64_t), ascending);
}

struct startup_share startup_share_of(const struct record_compilation *compilation, uint64_t class)
{
    struct cost cost = cost_of(compilation);
    return (struct startup_share){
        class, compilation->image, cost, {compilation->id, cost.blocking_ns}};
}

void startup_share_add(struct startup_share *sum, struct startup_share part)
{
    sum->class = part.class;
    sum->image = part.image;
    cost_add(&sum->cost, part.cost);
    if (part.slowest.amount > sum->slowest.amount)
        sum->slowest = part.slowest;
}

static void share_fields(struct codec *c, struct startup_share *share)
{
    codec_number(c, &share->image);
    codec_number(c, &share->cost.compilations);
    codec_number(c, &share->cost.jit_ns);
    codec_number(c, &share->cost.blocking_ns);
    codec_number(c, &share->cost.code_bytes);
    extreme_fields(c, &share->slowest);
}

void startup_share_append(struct buffer *shares, struct startup_share share)
{
    share_fields(&(struct codec){.out = shares}, &share);
}

bool startup_share_next(struct reader *shares, struct startup_share *share)
{
    if (!reader_left(shares))
        return false;
    struct codec codec = {.in = *shares};
    share_fields(&codec, share);
    *shares = codec.in;
    return !shares->failed;
}
