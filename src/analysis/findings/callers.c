#include "analysis/findings/callers.h"

// Growth is a leak that is too young to tell, so the two are one behaviour.
static unsigned behaviour_of(struct verdict verdict)
{
    return KIND_BIT(verdict.kind == FINDING_GROWTH ? FINDING_LEAK : verdict.kind);
}

static const struct source_frame *caller_at(const struct site_member *member, size_t depth)
{
    const struct origin *origin = member->origin;
    return origin && depth < origin->caller_count ? &origin->callers[depth] : NULL;
}

static bool is_enough(struct site_members members)
{
    uint64_t methods = 0;
    uint64_t modules = 0;
    for (size_t i = 0; i < members.count; i++) {
        methods += members.items[i].stats->methods.made +
                   (uint64_t)members.items[i].clues->earlier_live +
                   members.items[i].clues->methods.earlier;
        modules += members.items[i].stats->modules.made;
    }
    return methods >= VERDICT_LEAST_MADE || modules >= VERDICT_LEAST_MADE;
}

// Sorts the members by their caller at that depth. Those whose caller is unknown, or made too
// little, come first with an `order` of 0.
static void group(struct site_members members, size_t depth)
{
    for (size_t i = 0; i < members.count; i++) {
        const struct source_frame *caller = caller_at(&members.items[i], depth);
        members.items[i].order = caller ? source_frame_key(caller) : 0;
    }
    site_members_sort(members);
    for (struct site_members rest = members; rest.count;) {
        struct site_members run = site_members_take_run(&rest);
        bool is_small = !is_enough(run);
        for (size_t i = 0; is_small && i < run.count; i++)
            run.items[i].order = 0;
    }
    site_members_sort(members);
}

// Returns the behaviours of the shares that it appended, or 0 if they were all alike. A helper may
// be called through another, so each caller is divided in turn.
// NOLINTNEXTLINE(misc-no-recursion): bounded by ORIGIN_MOST_CALLERS
static unsigned divide(struct site_members members, size_t depth, const struct source_frame *known,
                       const struct circumstances *around, struct buffer *shares)
{
    if (depth == ORIGIN_MOST_CALLERS || members.count < 2)
        return 0;
    size_t size_before = shares->size;
    unsigned behaviours = 0;
    group(members, depth);
    for (struct site_members rest = members; rest.count;) {
        struct site_members run = site_members_take_run(&rest);
        const struct source_frame *caller = run.items->order ? caller_at(run.items, depth) : NULL;
        unsigned further = caller ? divide(run, depth + 1, caller, around, shares) : 0;
        behaviours |= further;
        if (further)
            continue;
        struct verdict verdict = site_members_verdict(run, around);
        // The small callers together prove nothing by having no finding.
        if (caller || verdict.kind != FINDING_NONE)
            behaviours |= behaviour_of(verdict);
        buffer_append(shares, &(struct caller_share){run, caller ? caller : known},
                      sizeof(struct caller_share));
    }
    if (__builtin_popcount(behaviours) > 1)
        return behaviours;
    buffer_truncate(shares, size_before);
    return 0;
}

void callers_divide(struct site_members members, const struct circumstances *around,
                    struct buffer *shares)
{
    if (is_enough(members))
        (void)divide(members, 0, NULL, around, shares);
}
