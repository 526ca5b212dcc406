#include "record/creator_stats.h"

static void keep_greater(struct extreme *kept, struct extreme other)
{
    if (other.amount > kept->amount)
        *kept = other;
}

static void keep_earlier(uint64_t *kept, uint64_t id)
{
    if (id && (!*kept || id < *kept))
        *kept = id;
}

static void note_pattern(struct creator_stats *stats, struct span pattern)
{
    static const char ellipsis[] = "...";
    if (!pattern.size || stats->has_other_patterns)
        return;
    char text[CREATOR_PATTERN_SIZE] = "";
    size_t size = pattern.size;
    if (size >= sizeof text) {
        size = sizeof text - sizeof ellipsis;
        while (size && (pattern.data[size] & 0xC0) == 0x80)
            size--;
        memcpy(text + size, ellipsis, sizeof ellipsis);
    }
    memcpy(text, pattern.data, size);
    if (stats->pattern[0])
        stats->has_other_patterns = strcmp(stats->pattern, text) != 0;
    else
        memcpy(stats->pattern, text, sizeof text);
}

void creator_stats_charge(struct creator_stats *stats, const struct record_compilation *compilation)
{
    uint64_t jit_ns = compilation->flags & COMPILED_UNTIMED ? 0 : compilation->jit_ns;
    stats->compilations++;
    stats->jit_ns += jit_ns;
    stats->code_bytes += compilation->code_bytes;
    stats->by_first_use += (compilation->flags & COMPILED_CREATOR_IS_FIRST_USE) != 0;
    if (compilation->status == STATUS_FAILED) {
        stats->failed++;
        keep_earlier(&stats->first_failed, compilation->id);
        return;
    }
    keep_greater(&stats->slowest, (struct extreme){compilation->id, jit_ns});
    keep_greater(&stats->largest, (struct extreme){compilation->id, compilation->code_bytes});
}

void creator_stats_add_method(struct creator_stats *stats,
                              const struct record_compilation *compilation, uint64_t epoch)
{
    population_add(&stats->methods, epoch, compilation->start_ns);
    if (stats->methods.made == 1)
        stats->first_method = compilation->id;
    stats->example = compilation->id;
    note_pattern(stats, compilation->pattern);
    if (!compilation->shape)
        return;
    stats->hashed_methods++;
    sketch_add(&stats->bodies, compilation->body);
    sketch_add(&stats->shapes, compilation->shape);
    // Records come in the order of ending, so this compilation overlapped the previous one if it
    // started before that ended. It then ran on another thread, because compiling a method never
    // causes the compilation of an identical one.
    stats->simultaneous +=
        compilation->body == stats->latest_body && compilation->start_ns < stats->latest_end_ns;
    stats->latest_body = compilation->body;
    stats->latest_end_ns = compilation->start_ns + compilation->jit_ns;
}

void creator_stats_merge(struct creator_stats *sum, const struct creator_stats *part)
{
    if (part->methods.made > sum->methods.made)
        sum->example = part->example;
    sum->compilations += part->compilations;
    sum->jit_ns += part->jit_ns;
    sum->code_bytes += part->code_bytes;
    sum->freed_bytes += part->freed_bytes;
    sum->failed += part->failed;
    sum->by_first_use += part->by_first_use;

    population_merge(&sum->methods, &part->methods);
    sum->loaded_methods += part->loaded_methods;
    sum->hashed_methods += part->hashed_methods;
    sketch_merge(&sum->bodies, &part->bodies);
    sketch_merge(&sum->shapes, &part->shapes);

    population_merge(&sum->modules, &part->modules);
    sum->permanent_modules += part->permanent_modules;
    sum->module_names |= part->module_names;
    if (part->newest_unloaded > sum->newest_unloaded)
        sum->newest_unloaded = part->newest_unloaded;
    keep_earlier(&sum->oldest_live_module, part->oldest_live_module);
    sum->loaded_bytes += part->loaded_bytes;
    population_merge(&sum->types, &part->types);
    sum->created_types += part->created_types;
    sum->emit_ns += part->emit_ns;

    keep_earlier(&sum->first_method, part->first_method);
    keep_earlier(&sum->first_failed, part->first_failed);
    keep_greater(&sum->slowest, part->slowest);
    keep_greater(&sum->largest, part->largest);
    sum->simultaneous += part->simultaneous;
    note_pattern(sum, span_of(part->pattern));
    sum->has_other_patterns |= part->has_other_patterns;
}
