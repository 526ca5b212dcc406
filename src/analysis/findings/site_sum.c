#include "analysis/findings/site_sum.h"

#include "base/hash.h"

#include <stdlib.h>

static int by_order(const void *left, const void *right)
{
    const struct site_member *a = left;
    const struct site_member *b = right;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return (a->creator > b->creator) - (a->creator < b->creator);
}

void site_members_sort(struct site_members members)
{
    if (members.count)
        qsort(members.items, members.count, sizeof *members.items, by_order);
}

struct site_members site_members_take_run(struct site_members *rest)
{
    struct site_members run = {rest->items, 0};
    while (run.count < rest->count && rest->items[run.count].order == rest->items->order)
        run.count++;
    *rest = (struct site_members){rest->items + run.count, rest->count - run.count};
    return run;
}

static struct clues add_up(struct creator_stats *sum, struct site_members members)
{
    struct clues clues = {0};
    for (size_t i = 0; i < members.count; i++) {
        creator_stats_merge(sum, members.items[i].stats);
        clues_merge(&clues, members.items[i].clues);
    }
    return clues;
}

struct verdict site_members_verdict(struct site_members members, const struct circumstances *around)
{
    struct creator_stats sum = {0};
    struct clues clues = add_up(&sum, members);
    return verdict_of(&sum, &clues, around);
}

// How much of what the verdict counts is this creator's.
static uint64_t weight_of(const struct site_member *member, const struct verdict *verdict)
{
    const struct creator_stats *stats = member->stats;
    const struct population *counted = verdict_population(verdict, stats);
    if (verdict->kind == FINDING_NONE)
        return stats->compilations + stats->modules.made;
    if (verdict->kind != FINDING_CHURN)
        return verdict->is_from_heap && verdict->subject == SUBJECT_METHODS
                   ? member->clues->methods.count
                   : population_live(counted);
    return verdict->reason == REASON_NONE && !verdict->is_from_heap ? counted->freed
                                                                    : counted->made;
}

// A library's own regexes are of another sort than the rest of what it generates.
static uint64_t sort_of(const struct site_member *member)
{
    return hash_key(member->origin ? member->origin->generator_name : span_of(""),
                    member->stats->pattern[0] != 0);
}

// The heaviest creator of the heaviest sort. Without memory, it is the heaviest of all.
static const struct site_member *find_typical(struct site_members members,
                                              const struct verdict *verdict)
{
    struct map sorts = {0};
    for (size_t i = 0; i < members.count; i++) {
        struct map_slot *sort = map_insert(&sorts, sort_of(&members.items[i]));
        if (sort)
            sort->number += weight_of(&members.items[i], verdict);
    }
    const struct site_member *typical = members.items;
    uint64_t heaviest = 0;
    for (const struct site_member *each = members.items; each < members.items + members.count;
         each++) {
        const struct map_slot *sort = map_find(&sorts, sort_of(each));
        uint64_t weight = sort ? sort->number : 0;
        if (weight > heaviest ||
            (weight == heaviest && weight_of(each, verdict) > weight_of(typical, verdict))) {
            heaviest = weight;
            typical = each;
        }
    }
    map_free(&sorts);
    return typical;
}

static void take_examples(struct site_row *row, struct site_members members,
                          const struct site_member *typical)
{
    struct creator_stats alike = {0};
    for (const struct site_member *each = members.items; each < members.items + members.count;
         each++)
        if (sort_of(each) == sort_of(typical) && weight_of(each, &row->verdict))
            creator_stats_merge(&alike, each->stats);
    struct creator_stats *stats = &row->stats;
    memcpy(stats->pattern, typical->stats->pattern, sizeof stats->pattern);
    stats->has_other_patterns = alike.has_other_patterns;
    if (alike.largest.id) {
        stats->largest = alike.largest;
        stats->slowest = alike.slowest;
    }
    if (typical->stats->example)
        stats->example = typical->stats->example;
    uint64_t oldest = typical->clues->methods.oldest ? typical->clues->methods.oldest
                                                     : typical->clues->oldest_live;
    if (row->verdict.kind != FINDING_CHURN && row->verdict.kind != FINDING_NONE && oldest)
        stats->example = oldest;
}

struct clues site_sum(struct site_row *row, struct site_members members,
                      const struct circumstances *around)
{
    struct clues clues = add_up(&row->stats, members);
    row->verdict = verdict_of(&row->stats, &clues, around);
    const struct site_member *typical = find_typical(members, &row->verdict);
    take_examples(row, members, typical);
    row->has_site = typical->origin != NULL;
    if (typical->origin)
        row->origin = *typical->origin;
    row->origin.callers = NULL;
    row->origin.caller_count = 0;
    for (const struct site_member *each = members.items; each < members.items + members.count;
         each++) {
        if (each->stats->example > row->newest_example)
            row->newest_example = each->stats->example;
        // One stack that showed the line is proof that it generates code.
        if (each->origin && !each->origin->site.is_inferred)
            row->origin.site.is_inferred = false;
    }
    return clues;
}
