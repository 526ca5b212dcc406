#include "analysis/findings/causes.h"

#include "base/hash.h"

// A library's object is often made on one line and used on the next, and both generate code. Lines
// that generate code themselves each have a fault of their own. Returns 0 for those.
static uint64_t cause_of(const struct site_row *row)
{
    const struct origin *origin = &row->origin;
    if (!row->has_site || row->has_caller || !origin->call.size || !origin->site.is_mine ||
        row->kinds != KIND_BIT(row->verdict.kind))
        return 0;
    uint64_t place = hash_key(origin->site.method, hash_key(origin->site.module, row->kind));
    return hash_key(origin->generator_name, place + (uintptr_t)row->advice);
}

static void fold(struct site_row *row, struct site_row *into)
{
    if (into->other_site_count < COUNT_OF(into->other_sites))
        into->other_sites[into->other_site_count] = row;
    into->other_site_count++;
    harm_add(&into->harm, &row->harm);
    row->is_within_other = true;
}

// Two lines of one cause run in step.
static bool run_together(const struct site_row *a, const struct site_row *b)
{
    const struct population *x = verdict_population(&a->verdict, &a->stats);
    const struct population *y = verdict_population(&b->verdict, &b->stats);
    return x->first_ns <= y->last_made_ns && y->first_ns <= x->last_made_ns &&
           !span_equals(a->origin.call, b->origin.call);
}

static bool emits_at_start(const struct site_row *row)
{
    return row->kind == FINDING_START_COST && row->verdict.subject == SUBJECT_TYPES;
}

void causes_gather_emitting(struct site_row *const *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct site_row *chief = rows[i];
        for (size_t j = 0; emits_at_start(chief) && !chief->is_within_other && j < count; j++) {
            struct site_row *row = rows[j];
            if (row == chief || !row->stats.types.made || row->is_within_other ||
                (row->kinds && !emits_at_start(row)) ||
                !span_equals(row->origin.site.method, chief->origin.site.method))
                continue;
            fold(row, chief);
            chief->verdict.made += row->stats.types.made;
            chief->verdict.live += row->stats.types.made;
            chief->other_emit_ns += row->stats.emit_ns;
        }
    }
}

bool causes_fold(struct site_row *const *rows, size_t count)
{
    struct map chiefs = {0};
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        uint64_t key = rows[i]->verdict.subject == SUBJECT_CONTEXTS ? site_row_key(rows[i])
                                                                    : cause_of(rows[i]);
        const struct site_row *chief = map_get(&chiefs, key);
        if (key && (!chief || harm_score(&rows[i]->harm, rows[i]->kind) >
                                  harm_score(&chief->harm, chief->kind)))
            done = map_put(&chiefs, key, rows[i]);
    }
    for (size_t i = 0; i < count; i++) {
        struct site_row *row = rows[i];
        struct site_row *loader = map_get(&chiefs, row->loader_key);
        struct site_row *chief = map_get(&chiefs, cause_of(row));
        if (loader && loader != row && row->verdict.subject == SUBJECT_METHODS &&
            !row->stats.failed)
            fold(row, loader);
        else if (chief && chief != row && !chief->loader_key && run_together(row, chief))
            fold(row, chief);
    }
    map_free(&chiefs);
    return done;
}
