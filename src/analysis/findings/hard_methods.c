#include "analysis/findings/hard_methods.h"

#include "base/hash.h"

#define SLOW_NS (300 * NS_PER_MS)
#define LEAST_TIME_IN_OSR_NS (100 * NS_PER_MS)

enum {
    MOST_HARDSHIPS = 4096,
    // A small method that takes long was waiting for something, such as an assembly or a processor.
    LEAST_IL_BYTES = 1000,
    LEAST_CODE_BYTES = 16000,
};

void hard_methods_free(struct hard_methods *hard)
{
    map_free(&hard->hardships);
    arena_free(&hard->arena);
    hard->sample_count = 0;
}

static uint64_t key_of(uint64_t creator, uint64_t image, uint64_t token)
{
    return creator ? hash_pair(0, creator) : hash_pair(image + 1, token);
}

static bool is_worse(const struct hard_method *a, const struct hard_method *b)
{
    if (!b->count || a->hindrance == b->hindrance)
        return !b->count || a->jit_ns > b->jit_ns;
    return a->hindrance < b->hindrance;
}

void hard_method_merge(struct hard_method *sum, const struct hard_method *part)
{
    uint64_t count = sum->count + part->count;
    uint64_t sum_ns = sum->sum_ns + part->sum_ns;
    if (part->count && is_worse(part, sum))
        *sum = *part;
    sum->count = count;
    sum->sum_ns = sum_ns;
}

static bool add(struct hard_methods *hard, struct hard_method *sum, struct hard_method method)
{
    if (is_worse(&method, sum) && method.name.size &&
        !(method.name = arena_copy(&hard->arena, method.name)).data)
        return false;
    hard_method_merge(sum, &method);
    return true;
}

static uint64_t memory_rise(const struct hard_methods *hard, uint64_t from_ns, uint64_t to_ns)
{
    uint64_t peak = 0;
    for (size_t back = 1; back <= hard->sample_count && back <= COUNT_OF(hard->samples); back++) {
        const struct record_memory *sample =
            &hard->samples[(hard->sample_count - back) % COUNT_OF(hard->samples)];
        if (sample->time_ns <= from_ns)
            return peak > sample->resident_bytes ? peak - sample->resident_bytes : 0;
        if (sample->time_ns <= to_ns && sample->resident_bytes > peak)
            peak = sample->resident_bytes;
    }
    return 0;
}

static struct hard_method describe(const struct record_compilation *compilation, uint64_t now_ns)
{
    bool is_unfinished = compilation->status == STATUS_UNFINISHED;
    uint64_t jit_ns = compilation->flags & COMPILED_UNTIMED ? 0 : compilation->jit_ns;
    if (is_unfinished && now_ns > compilation->start_ns + jit_ns)
        jit_ns = now_ns - compilation->start_ns;
    return (struct hard_method){
        .count = 1,
        .sum_ns = jit_ns,
        .id = compilation->id,
        .start_ns = compilation->start_ns,
        .jit_ns = jit_ns,
        .il_bytes = compilation->il_bytes,
        .is_unfinished = is_unfinished,
        .is_in_background = compilation->flags & COMPILED_IN_BACKGROUND,
        .name = compilation->name,
    };
}

static bool apply_compilation(struct hard_methods *hard,
                              const struct record_compilation *compilation, uint64_t now_ns)
{
    uint64_t key = key_of(compilation->creator, compilation->image, compilation->token);
    struct hardship *hardship = map_get(&hard->hardships, key);
    if (hardship && compilation->tier == TIER_1 && hardship->unoptimized.hindrance == HINDRANCE_OSR)
        hardship->unoptimized = (struct hard_method){0};
    struct hard_method method = describe(compilation, now_ns);
    bool is_long =
        method.jit_ns >= LONG_COMPILATION_NS &&
        (compilation->il_bytes >= LEAST_IL_BYTES || compilation->code_bytes >= LEAST_CODE_BYTES);
    // Nobody can add an attribute to generated code, or move its loops.
    bool is_hindered = compilation->creator ? compilation->hindrance == HINDRANCE_TOO_LARGE
                                            : compilation->hindrance != HINDRANCE_NONE;
    if ((!is_long && !is_hindered) || (!hardship && hard->hardships.count >= MOST_HARDSHIPS))
        return true;
    if (!hardship) {
        hardship = arena_allocate(&hard->arena, sizeof *hardship);
        if (!hardship || !map_put(&hard->hardships, key, hardship))
            return false;
        *hardship = (struct hardship){.creator = compilation->creator,
                                      .image = compilation->image,
                                      .token = compilation->token};
    }
    method.memory_bytes = memory_rise(hard, method.start_ns, method.start_ns + method.jit_ns);
    if (is_long && !add(hard, &hardship->slow, method))
        return false;
    method.hindrance = (enum hindrance)compilation->hindrance;
    return !is_hindered || add(hard, &hardship->unoptimized, method);
}

bool hard_methods_apply(struct hard_methods *hard, const struct record *record, uint64_t now_ns)
{
    if (record->type == RECORD_MEMORY)
        hard->samples[hard->sample_count++ % COUNT_OF(hard->samples)] = record->memory;
    return record->type != RECORD_COMPILATION || record->compilation.origin != ORIGIN_PROGRAM ||
           apply_compilation(hard, &record->compilation, now_ns);
}

const struct hardship *hard_methods_of(const struct hard_methods *hard, uint64_t creator)
{
    return creator ? map_get(&hard->hardships, key_of(creator, 0, 0)) : NULL;
}

const struct hardship *hard_methods_next(const struct hard_methods *hard,
                                         const struct map_slot **slot)
{
    *slot = map_next(&hard->hardships, *slot);
    return *slot ? (*slot)->pointer : NULL;
}

bool hard_method_is_slow(const struct hard_method *slow, uint64_t jit_ns)
{
    return slow->jit_ns >= SLOW_NS || (slow->sum_ns >= 2 * SLOW_NS && slow->sum_ns >= jit_ns / 2);
}

bool hard_method_is_hindered(const struct hard_method *unoptimized, uint64_t now_ns)
{
    return unoptimized->count && (unoptimized->hindrance != HINDRANCE_OSR ||
                                  now_ns >= unoptimized->start_ns + LEAST_TIME_IN_OSR_NS);
}
