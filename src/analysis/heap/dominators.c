// This is the algorithm of Lengauer and Tarjan, with the simpler second half known as Semi-NCA.
#include "analysis/heap/dominators.h"

#include <stdlib.h>

// All by rank. `ancestor` starts as the parent in the depth-first tree, and is shortened as paths
// are looked at.
struct forest {
    uint32_t *ancestor;
    uint32_t *semi;  // the semidominator
    uint32_t *least; // the least `semi` on the way to `ancestor`
    uint32_t *stack;
};

static bool enter(void *context, heap_node node, heap_node from)
{
    struct dominators *dominators = context;
    if (dominators->ranks[node])
        return false;
    uint32_t rank = (uint32_t)dominators->count++;
    dominators->ranks[node] = rank;
    dominators->nodes[rank] = node;
    dominators->nearest[rank] = dominators->ranks[from];
    return true;
}

// The least semidominator on the path up from `rank`, as far as ranks are above `limit`.
static uint32_t least_above(const struct forest *forest, uint32_t rank, uint32_t limit)
{
    size_t count = 0;
    for (uint32_t at = rank; forest->ancestor[at] > limit; at = forest->ancestor[at])
        forest->stack[count++] = at;
    while (count) {
        uint32_t at = forest->stack[--count];
        uint32_t above = forest->ancestor[at];
        if (forest->least[above] < forest->least[at])
            forest->least[at] = forest->least[above];
        forest->ancestor[at] = forest->ancestor[above];
    }
    return forest->least[rank];
}

static void find_semidominators(const struct dominators *dominators, const struct reach *reach,
                                const struct forest *forest)
{
    memcpy(forest->ancestor, dominators->nearest, dominators->count * sizeof *forest->ancestor);
    for (uint32_t rank = (uint32_t)dominators->count - 1; rank; rank--) {
        heap_node node = dominators->nodes[rank];
        uint32_t semi = reach->depth[node] == 1 ? 0 : dominators->nearest[rank];
        for (uint32_t i = reach->first_referrer[node]; semi && i < reach->first_referrer[node + 1];
             i++) {
            uint32_t referrer = dominators->ranks[reach->referrers[i]];
            uint32_t candidate = referrer > rank ? least_above(forest, referrer, rank) : referrer;
            semi = referrer && candidate < semi ? candidate : semi;
        }
        forest->semi[rank] = forest->least[rank] = semi;
    }
}

// Climbing one dominator at a time takes quadratic time on a long linked list. So each rank also
// has a jump further up, as in a skew-binary list.
static void find_nearest(const struct dominators *dominators, const struct forest *forest)
{
    uint32_t *nearest = dominators->nearest, *jump = forest->ancestor, *depth = forest->least;
    jump[0] = depth[0] = 0;
    for (uint32_t rank = 1; rank < dominators->count; rank++) {
        uint32_t at = nearest[rank];
        while (at > forest->semi[rank])
            at = jump[at] > forest->semi[rank] ? jump[at] : nearest[at];
        nearest[rank] = at;
        depth[rank] = depth[at] + 1;
        jump[rank] = depth[at] - depth[jump[at]] == depth[jump[at]] - depth[jump[jump[at]]]
                         ? jump[jump[at]]
                         : at;
    }
}

bool dominators_find(struct dominators *dominators, const struct heap_graph *graph,
                     const struct reach *reach)
{
    size_t count = graph->count;
    *dominators =
        (struct dominators){1, calloc(count, sizeof(uint32_t)), calloc(count, sizeof(heap_node)),
                            calloc(count, sizeof(uint32_t))};
    uint32_t *room = calloc(count * 4, sizeof *room);
    bool is_found = room && dominators->ranks && dominators->nodes && dominators->nearest;
    struct descent descent = {graph, enter, NULL, dominators, {0}};
    for (size_t i = 0; is_found && i < reach->roots.size / sizeof(heap_node); i++)
        descend(&descent, ((const heap_node *)reach->roots.data)[i]);
    is_found = is_found && !descent.stack.failed;
    buffer_free(&descent.stack);
    if (is_found) {
        struct forest forest = {room, room + count, room + 2 * count, room + 3 * count};
        find_semidominators(dominators, reach, &forest);
        find_nearest(dominators, &forest);
    }
    free(room);
    return is_found;
}

void dominators_free(struct dominators *dominators)
{
    free(dominators->ranks);
    free(dominators->nodes);
    free(dominators->nearest);
}
