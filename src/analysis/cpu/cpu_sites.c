#include "analysis/cpu/cpu_sites.h"

#include "base/clock.h"
#include "base/hash.h"

enum {
    // Compiling matters from this share of all sampled time, and from this long.
    MATTERS_ONE_IN = 200,
    MATTERS_FROM_MS = 10,
    COPIES_FOR_A_CACHE = 3,
    // About how many times slower an interpreted expression runs.
    INTERPRETER_SLOWDOWN = 20,
};

static uint64_t key_of(const struct recorded_process *process, const struct origin *origin)
{
    return hash_pair(process->ordinal, site_key_of(origin));
}

static bool index_rows(const struct cpu_profile *profile, const struct findings *findings,
                       struct map *rows)
{
    struct map sampled = {0};
    bool done = true;
    for (struct reader ordinals = reader_of(buffer_span(&profile->sampled));
         done && reader_left(&ordinals);)
        done = map_insert(&sampled, reader_u64(&ordinals) + 1);
    for (size_t i = 0; done && i < findings_row_count(findings); i++) {
        struct site_row *row = findings_row(findings, i);
        row->cpu.is_known = map_find(&sampled, row->process.ordinal + 1) &&
                            !row->is_of_plain_method && !site_row_is(row, FINDING_OF_PROCESS);
        done = !row->cpu.is_known ||
               map_put(rows, key_of(&row->process, row->has_site ? &row->origin : NULL), row);
    }
    map_free(&sampled);
    return done;
}

static struct site_row *row_for(const struct cpu_code *code, struct findings *findings,
                                struct map *rows)
{
    uint64_t key = key_of(code->process, code->has_site ? &code->origin : NULL);
    struct site_row *row = map_get(rows, key);
    if (row || !(row = arena_allocate(&findings->rows.arena, sizeof *row)))
        return row;
    *row = (struct site_row){.process = *code->process,
                             .has_site = code->has_site,
                             .origin = code->origin,
                             .kind = FINDING_NONE,
                             .verdict.kind = FINDING_NONE,
                             .cpu.is_known = true};
    buffer_append(&findings->rows.all, (const void *)&row, sizeof(void *));
    return !findings->rows.all.failed && map_put(rows, key, row) ? row : NULL;
}

// A site may be on a stack twice, and the time counts once.
static bool charge_nodes(const struct cpu_profile *profile, struct findings *findings,
                         struct map *rows)
{
    for (size_t i = 0; i < cpu_profile_node_count(profile); i++) {
        uint64_t ns = cpu_profile_node(profile, i)->self_ns;
        for (size_t at = i + 1; ns && at; at = cpu_profile_node(profile, at - 1)->caller) {
            const struct cpu_code *code =
                cpu_profile_code(profile, cpu_profile_node(profile, at - 1)->code);
            if (!code->is_generated)
                continue;
            struct site_row *row = row_for(code, findings, rows);
            if (!row)
                return false;
            row->cpu.self_ns += at == i + 1 ? ns : 0;
            row->cpu.total_ns += row->cpu.last_node != i + 1 ? ns : 0;
            row->cpu.last_node = i + 1;
        }
    }
    return true;
}

static enum cpu_advice advise(const struct site_row *row, uint64_t sampled_ns)
{
    const struct creator_stats *stats = &row->stats;
    uint64_t compiling_ns = stats->jit_ns + stats->emit_ns;
    if (compiling_ns < MATTERS_FROM_MS * NS_PER_MS || compiling_ns < sampled_ns / MATTERS_ONE_IN)
        return CPU_LEAVE;
    uint64_t hashed = stats->hashed_methods;
    if (hashed && hashed >= COPIES_FOR_A_CACHE * sketch_distinct(&stats->shapes, hashed))
        return CPU_CACHE;
    bool has_interpreter =
        row->origin.generator == GENERATOR_EXPRESSION || row->origin.generator == GENERATOR_REGEX;
    return has_interpreter && row->cpu.self_ns < compiling_ns / INTERPRETER_SLOWDOWN ? CPU_INTERPRET
                                                                                     : CPU_LEAVE;
}

bool cpu_sites_charge(const struct cpu_profile *profile, struct findings *findings)
{
    if (!profile->sampled.size)
        return true;
    struct map rows = {0};
    bool done = index_rows(profile, findings, &rows) && charge_nodes(profile, findings, &rows);
    for (const struct map_slot *slot = NULL; (slot = map_next(&rows, slot));) {
        struct site_row *row = slot->pointer;
        row->cpu.advice = advise(row, profile->total_ns);
    }
    map_free(&rows);
    return done;
}
