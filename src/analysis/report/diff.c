#include "analysis/report/diff.h"

#include <stdlib.h>

#define NOISE_NS (20 * NS_PER_MS)
#define MILLION UINT64_C(1000000)

enum {
    NOISE_SHARE = 4 // a quarter of the longer time
};

const char *const change_words[CHANGE_COUNT] = {
    [CHANGE_NEW] = "new",
    [CHANGE_VANISHED] = "vanished",
    [CHANGE_CHANGED] = "changed",
    [CHANGE_SAME] = "same",
};

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

bool diff_is_noise(uint64_t a_ns, uint64_t b_ns)
{
    uint64_t gap_ns = distance(a_ns, b_ns);
    return gap_ns < NOISE_NS || gap_ns < (a_ns > b_ns ? a_ns : b_ns) / NOISE_SHARE;
}

// A cost is NULL if that side lacks the site or assembly.
static void add_row(struct buffer *rows, struct diff_row row, const struct cost *a,
                    const struct cost *b)
{
    row.a = a ? *a : (struct cost){0};
    row.b = b ? *b : (struct cost){0};
    if (a && b)
        row.change = a->compilations == b->compilations ? CHANGE_SAME : CHANGE_CHANGED;
    else
        row.change = a ? CHANGE_VANISHED : CHANGE_NEW;
    buffer_append(rows, &row, sizeof row);
}

// Either `a` or `b` may be NULL. `shown` is the one whose name and line the row displays.
static void add_site(struct diff *diff, const struct diff_site *shown, const struct diff_site *a,
                     const struct diff_site *b)
{
    add_row(&diff->sites, (struct diff_row){.name = shown->origin.site.method, .site = shown},
            a ? &a->cost : NULL, b ? &b->cost : NULL);
    diff->new_sites += !a;
    for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++) {
        const struct site_row *before = a ? a->findings[kind] : NULL;
        const struct site_row *after = b ? b->findings[kind] : NULL;
        if (!before == !after)
            continue;
        struct diff_finding finding = {kind, after != NULL, after ? after : before};
        buffer_append(&diff->findings, &finding, sizeof finding);
        diff->new_findings[kind] += finding.is_new;
    }
}

// Gives B's sites a finding of this kind where they repeat what A did not. False when memory runs
// out.
static bool find_repeats(struct diff *diff, enum finding_kind kind)
{
    bool are_bodies = kind == FINDING_CHURN;
    const struct repeats *before = are_bodies ? &diff->a.bodies : &diff->a.permanent_assemblies;
    const struct repeats *after = are_bodies ? &diff->b.bodies : &diff->b.permanent_assemblies;
    for (const struct map_slot *slot = NULL; (slot = map_next(&after->counts, slot));) {
        const struct repeat *repeat = slot->pointer;
        struct diff_site *site = map_get(&diff->b.sites, repeat->site);
        const struct site_row *known =
            site->findings[kind] ? site->findings[kind] : site->findings[FINDING_LEAK];
        uint64_t count = repeats_outgrown(before, repeat);
        if (!count || !site->costliest ||
            (known &&
             (known->verdict.reason != REASON_REPEATS_MORE || known->verdict.made >= repeat->most)))
            continue;
        struct site_row *row = arena_allocate(&diff->b.arena, sizeof *row);
        if (!row)
            return false;
        *row = *site->costliest;
        row->gravest_share = NULL;
        row->other_site_count = 0;
        row->kind = kind;
        row->kinds = KIND_BIT(kind);
        row->verdict =
            (struct verdict){kind, are_bodies ? SUBJECT_METHODS : SUBJECT_PERMANENT,
                             REASON_REPEATS_MORE, .made = repeat->most, .survivors = count};
        row->advice = advice_find(&row->origin, kind);
        site->findings[kind] = row;
    }
    return true;
}

static void compare_sites(struct diff *diff)
{
    for (const struct map_slot *slot = NULL; (slot = map_next(&diff->b.sites, slot));)
        add_site(diff, slot->pointer, map_get(&diff->a.sites, slot->key), slot->pointer);
    for (const struct map_slot *slot = NULL; (slot = map_next(&diff->a.sites, slot));)
        if (!map_find(&diff->b.sites, slot->key))
            add_site(diff, slot->pointer, slot->pointer, NULL);
}

static void compare_assemblies(struct diff *diff)
{
    for (size_t i = 0; i < cost_table_count(&diff->b.assemblies); i++) {
        const struct cost_row *b = cost_table_at(&diff->b.assemblies, i);
        const struct cost_row *a = cost_table_find(&diff->a.assemblies, b->name);
        add_row(&diff->assemblies, (struct diff_row){.name = b->name}, a ? &a->cost : NULL,
                &b->cost);
    }
    for (size_t i = 0; i < cost_table_count(&diff->a.assemblies); i++) {
        const struct cost_row *a = cost_table_at(&diff->a.assemblies, i);
        if (!cost_table_find(&diff->b.assemblies, a->name))
            add_row(&diff->assemblies, (struct diff_row){.name = a->name}, &a->cost, NULL);
    }
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_names(struct span a, struct span b)
{
    size_t size = a.size < b.size ? a.size : b.size;
    int order = size ? memcmp(a.data, b.data, size) : 0;
    return order ? order : compare_numbers(a.size, b.size);
}

// Sites are ordered by the kind of change first, because a new site matters however small it is.
// Assemblies are ordered by the size of the change alone.
static int row_order(const void *left, const void *right)
{
    const struct diff_row *x = left;
    const struct diff_row *y = right;
    int order = x->site ? compare_numbers(x->change, y->change) : 0;
    if (!order)
        order = compare_numbers(distance(y->a.compilations, y->b.compilations),
                                distance(x->a.compilations, x->b.compilations));
    if (!order)
        order = compare_names(x->name, y->name);
    if (!order && x->site)
        order = compare_names(x->site->origin.generator_name, y->site->origin.generator_name);
    return order;
}

static int finding_order(const void *left, const void *right)
{
    const struct diff_finding *x = left;
    const struct diff_finding *y = right;
    int order = compare_numbers(y->is_new, x->is_new);
    if (!order)
        order = compare_numbers(x->kind, y->kind);
    return order ? order : compare_names(x->row->origin.site.method, y->row->origin.site.method);
}

static void sort(struct buffer *items, size_t size, int (*order)(const void *, const void *))
{
    if (items->size)
        qsort(items->data, items->size / size, size, order);
}

uint64_t diff_allowed(const struct diff *diff, const struct budget *budget)
{
    if (budget->form == BUDGET_CEILING)
        return budget->amount;
    uint64_t before = diff->a.totals[budget->measure];
    uint64_t more = budget->amount;
    if (budget->form == BUDGET_SHARE) {
        // The share is taken of the millions and of the remainder apart, so that hours of
        // nanoseconds do not overflow.
        uint64_t whole = 0;
        uint64_t part = 0;
        if (__builtin_mul_overflow(before / MILLION, budget->amount, &whole) ||
            __builtin_mul_overflow(before % MILLION, budget->amount, &part) ||
            __builtin_add_overflow(whole, part / MILLION, &more))
            return UINT64_MAX;
    }
    return more > UINT64_MAX - before ? UINT64_MAX : before + more;
}

bool diff_exceeds(const struct diff *diff, const struct budget *budget)
{
    return diff->b.totals[budget->measure] > diff_allowed(diff, budget);
}

static const char *find_doubt(const struct diff *diff)
{
    if (diff->a.has_gaps || diff->b.has_gaps)
        return "Records are missing, so the checks prove nothing. Record again, or give "
               "--allow-gaps.";
    if (diff->b.survey.features & ~diff->a.survey.features & FEATURE_ATTACHED)
        return "B was recorded by attaching, so it lacks the start that A counts. Record both "
               "alike, or give --allow-gaps.";
    return NULL;
}

static enum diff_verdict judge(const struct diff *diff)
{
    const struct diff_rules *rules = &diff->rules;
    if (!rules->budget_count && !rules->finding_kinds && !rules->fails_on_new_site)
        return DIFF_UNJUDGED;
    bool fails = rules->fails_on_new_site && diff->new_sites;
    for (size_t kind = 0; kind < FINDING_KINDS; kind++)
        fails |= (rules->finding_kinds & KIND_BIT(kind)) && diff->new_findings[kind];
    for (size_t i = 0; i < rules->budget_count; i++)
        fails |= diff_exceeds(diff, &rules->budgets[i]);
    if (fails)
        return DIFF_FAIL;
    return diff->doubt && !rules->allows_gaps ? DIFF_INCOMPLETE : DIFF_PASS;
}

bool diff_compare(struct diff *diff)
{
    if (!find_repeats(diff, FINDING_LEAK) || !find_repeats(diff, FINDING_CHURN))
        return false;
    compare_sites(diff);
    compare_assemblies(diff);
    if (diff->sites.failed || diff->assemblies.failed || diff->findings.failed)
        return false;
    sort(&diff->sites, sizeof(struct diff_row), row_order);
    sort(&diff->assemblies, sizeof(struct diff_row), row_order);
    sort(&diff->findings, sizeof(struct diff_finding), finding_order);
    diff->doubt = find_doubt(diff);
    diff->verdict = judge(diff);
    return true;
}

void diff_free(struct diff *diff)
{
    diff_side_free(&diff->a);
    diff_side_free(&diff->b);
    buffer_free(&diff->sites);
    buffer_free(&diff->assemblies);
    buffer_free(&diff->findings);
}
