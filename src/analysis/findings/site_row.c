#include "analysis/findings/site_row.h"

enum {
    LEAST_PINNED_PAGES = 16
};

struct finding_rule {
    bool (*holds)(const struct site_row *row, enum finding_kind kind);
    // The id in its process of the compilation that best shows the finding, or 0.
    uint64_t (*example)(const struct site_row *row);
};

static bool is_the_verdict(const struct site_row *row, enum finding_kind kind)
{
    return row->verdict.kind == kind;
}

static bool has_failures(const struct site_row *row, UNUSED enum finding_kind kind)
{
    return row->stats.failed;
}

static bool has_ill_typed(const struct site_row *row, UNUSED enum finding_kind kind)
{
    return row->ill_typed.count;
}

static bool pins_many_pages(const struct site_row *row, UNUSED enum finding_kind kind)
{
    return row->pinning.pages >= LEAST_PINNED_PAGES;
}

static bool has_slow_start(const struct site_row *row, UNUSED enum finding_kind kind)
{
    return row->slow_start.cost.blocking_ns;
}

static bool has_unoptimized(const struct site_row *row, UNUSED enum finding_kind kind)
{
    return hard_method_is_hindered(&row->unoptimized, row->recorded_ns);
}

static bool has_slow_compile(const struct site_row *row, UNUSED enum finding_kind kind)
{
    return hard_method_is_slow(&row->slow, row->stats.jit_ns);
}

static bool has_stuck_finalizer(const struct site_row *row, UNUSED enum finding_kind kind)
{
    return row->stuck_finalizer.size && !row->stats.compilations;
}

static bool has_other_memory(const struct site_row *row, UNUSED enum finding_kind kind)
{
    return row->other_memory.to_bytes;
}

// Replaces a compilation that the size cap has dropped with the site's newest.
static uint64_t still_recorded(const struct site_row *row, uint64_t id)
{
    if (!id || site_row_can_show(row, id))
        return id;
    return site_row_can_show(row, row->newest_example) ? row->newest_example : 0;
}

static uint64_t typical(const struct site_row *row)
{
    return still_recorded(row,
                          row->straggler.example ? row->straggler.example : row->stats.example);
}

static uint64_t largest(const struct site_row *row)
{
    return row->stats.largest.id ? still_recorded(row, row->stats.largest.id) : typical(row);
}

static uint64_t freed(const struct site_row *row)
{
    return row->freed_example ? still_recorded(row, row->freed_example) : typical(row);
}

static uint64_t first_failed(const struct site_row *row)
{
    return row->stats.first_failed;
}

static uint64_t ill_typed_example(const struct site_row *row)
{
    return row->ill_typed.id;
}

static uint64_t slowest_at_start(const struct site_row *row)
{
    return still_recorded(row, row->slow_start.slowest);
}

static uint64_t most_hindered(const struct site_row *row)
{
    return row->unoptimized.id;
}

static uint64_t slowest(const struct site_row *row)
{
    return row->slow.id;
}

static const struct finding_rule leak_rule = {is_the_verdict, typical};
static const struct finding_rule failed_rule = {has_failures, first_failed};
static const struct finding_rule ill_typed_rule = {has_ill_typed, ill_typed_example};
static const struct finding_rule pinned_rule = {pins_many_pages, typical};
static const struct finding_rule churn_rule = {is_the_verdict, freed};
static const struct finding_rule growth_rule = {is_the_verdict, typical};
static const struct finding_rule stuck_rule = {has_stuck_finalizer, typical};
static const struct finding_rule unoptimized_rule = {has_unoptimized, most_hindered};
static const struct finding_rule slow_compile_rule = {has_slow_compile, slowest};
static const struct finding_rule start_cost_rule = {is_the_verdict, largest};
static const struct finding_rule other_memory_rule = {has_other_memory, typical};
static const struct finding_rule slow_start_rule = {has_slow_start, slowest_at_start};

#define RULE(constant, name, word, traits) [constant] = &name##_rule,
static const struct finding_rule *const rules[FINDING_KINDS] = {FINDING_KIND_ROWS(RULE)};

void site_row_judge(struct site_row *row)
{
    row->kinds = 0;
    for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++)
        if (rules[kind]->holds(row, kind))
            row->kinds |= KIND_BIT(kind);
    row->kind = row->kinds ? (enum finding_kind)__builtin_ctz(row->kinds) : FINDING_NONE;
}

bool site_row_is(const struct site_row *row, enum finding_trait trait)
{
    return finding_kinds_with(trait) & KIND_BIT(row->kind);
}

uint64_t site_key_of(const struct origin *origin)
{
    return origin ? origin->site_key | 2 : 1;
}

uint64_t site_row_key(const struct site_row *row)
{
    return site_key_of(row->has_site ? &row->origin : NULL);
}

uint64_t site_row_example(const struct site_row *row)
{
    uint64_t id = row->kinds ? rules[row->kind]->example(row) : typical(row);
    return id ? recording_id(&row->process, id) : 0;
}
