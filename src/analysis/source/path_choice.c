#include "analysis/source/path_choice.h"

enum {
    DEEPEST_COPY = 1
};

static struct call_path *path_at(const struct buffer *paths, size_t index)
{
    return (struct call_path *)paths->data + index;
}

struct mention this_call_of(struct span mentions)
{
    struct reader reader = reader_of(mentions);
    for (struct mention each; mention_next(&reader, &each);)
        if (each.kind == MENTION_THIS_CALL)
            return each;
    return (struct mention){0};
}

size_t this_call_repeats(struct span mentions)
{
    struct mention call = this_call_of(mentions);
    call.kind = MENTION_CALL;
    return call.token ? mentions_count(mentions, call) + 1 : 0;
}

// The JIT tests for a type or an address before it inlines a virtual method or a delegate. A method
// that the same statement really calls is less likely to have been inlined there.
static int fit_of(const struct call_path *path, struct span mentions)
{
    int fit = path->guess ? -1 : 0;
    for (size_t i = 1; i < path->count; i++) {
        const struct graph_method *method = path->steps[i].method;
        bool is_dispatched = path->steps[i - 1].call->target != method;
        if (is_dispatched && path->steps[i].is_inlined && method->assembly->is_mine)
            fit -= !mentions_count(mentions, method_mention(method, MENTION_TYPE)) &&
                   !mentions_count(mentions, method_mention(method, MENTION_ADDRESS));
        fit -= path->steps[i].is_inlined &&
               mentions_count(mentions, method_mention(method, MENTION_CALL));
    }
    return fit;
}

void paths_keep_best_fits(struct buffer *paths, struct span mentions)
{
    size_t kept = 0;
    int best = 0;
    for (size_t i = 0; i < paths_count(paths); i++) {
        int fit = fit_of(path_at(paths, i), mentions);
        if (kept && fit < best)
            continue;
        kept = fit > best ? 0 : kept;
        best = fit;
        *path_at(paths, kept++) = *path_at(paths, i);
    }
    buffer_truncate(paths, kept * sizeof(struct call_path));
}

// Whether each path's call comes after the one before, with no branch between the two. Only then
// does optimised code keep them in the order of the IL.
static bool follow_each_other(const struct buffer *paths)
{
    for (size_t i = 1; i < paths_count(paths); i++) {
        const struct call_path *a = path_at(paths, i - 1);
        const struct call_path *b = path_at(paths, i);
        size_t step = 0;
        while (step + 1 < a->count && step + 1 < b->count &&
               a->steps[step].call == b->steps[step].call)
            step++;
        if (a->steps[step].method != b->steps[step].method ||
            a->steps[step].call == b->steps[step].call ||
            a->steps[step].call->block != b->steps[step].call->block)
            return false;
    }
    return true;
}

static bool is_call_of(struct mention mention, const struct graph_method *method)
{
    return method && mention.assembly == method->assembly->mention &&
           mention.token == method->token;
}

// A listed path is only the shortest of its kind, so ways on from its methods that are about as
// short count too.
static bool is_on_some_path(const struct call_search *search, struct mention mention)
{
    for (size_t i = 0; i < paths_count(&search->paths); i++) {
        const struct call_path *path = path_at(&search->paths, i);
        for (const struct path_step *step = path->steps; step < path->steps + path->count; step++)
            for (size_t j = 0; j < step->method->call_count; j++)
                if (is_call_of(mention, step->method->calls[j].target) &&
                    call_search_distance(search, step->method->calls[j].target) <=
                        (size_t)(path->steps + path->count - step))
                    return true;
    }
    return false;
}

// Whether an inlined copy of the method would explain the mention. Beyond its own calls only those
// within its assembly count, since other code in the statement may share the rest.
// NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_COPY
static bool is_mentioned_within(struct call_graph *graph, struct graph_method *method,
                                struct mention mention, int depth)
{
    call_graph_read(graph, method);
    for (size_t i = 0; i < method->call_count; i++) {
        struct graph_method *target = method->calls[i].target;
        bool stays_within = target && target->assembly == method->assembly;
        if (!target || (depth && !stays_within))
            continue;
        bool makes_type = method->calls[i].kind == CALL_NEW &&
                          mention.assembly == target->assembly->mention &&
                          mention.token == target->type;
        if (makes_type || is_call_of(mention, target) ||
            (stays_within && depth < DEEPEST_COPY && call_search_may_inline(graph, target, false) &&
             is_mentioned_within(graph, target, mention, depth + 1)))
            return true;
    }
    return false;
}

// The calls of the statement that may belong to the paths.
struct call_counts {
    size_t before, after; // the frame's own call
    bool has_copy_before; // of the called method, inlined
};

static struct call_counts count_calls(struct call_search *search)
{
    struct call_counts counts = {0};
    bool is_after = false;
    struct reader reader = reader_of(search->goal.mentions);
    for (struct mention each; mention_next(&reader, &each);) {
        is_after |= each.kind == MENTION_THIS_CALL;
        if (each.kind == MENTION_CALL &&
            (is_call_of(each, search->goal.called) || is_on_some_path(search, each)))
            (*(is_after ? &counts.after : &counts.before))++;
        else if (!is_after)
            counts.has_copy_before |=
                is_mentioned_within(search->graph, search->goal.called, each, 0);
    }
    return counts;
}

// Each path leaves one real call to a method on it, though the JIT may have inlined one path
// further than another. So the position of the frame's call among those tells its path. If there is
// one call too few, the JIT has inlined even the called method once. Traces of that copy count only
// before the frame's call, because the JIT moves rarely run code to the end.
static size_t find_position(const struct call_counts *counts, size_t count, enum code_order order)
{
    size_t total = counts->before + 1 + counts->after;
    if (total == count || (order == ORDER_PRECOMPILED && total < count))
        return counts->before;
    bool follows_copy = order == ORDER_OPTIMISED && total + 1 == count && counts->has_copy_before;
    return follows_copy ? counts->before + 1 : SIZE_MAX;
}

void paths_choose_by_position(struct call_search *search, enum code_order order)
{
    struct buffer *paths = &search->paths;
    if (paths_count(paths) < 2 || !search->goal.called ||
        this_call_repeats(search->goal.mentions) > MOST_REPEATED_CALLS ||
        (order != ORDER_OF_IL && !follow_each_other(paths)))
        return;
    struct call_counts counts = count_calls(search);
    size_t position = find_position(&counts, paths_count(paths), order);
    if (position == SIZE_MAX)
        return;
    *path_at(paths, 0) = *path_at(paths, position);
    path_at(paths, 0)->is_by_position = order != ORDER_OF_IL;
    buffer_truncate(paths, sizeof(struct call_path));
}
