#include "analysis/heap/retention.h"

#include <stdlib.h>

enum {
    STEPS_PER_NODE = 64
};

bool retention_open(struct retention *retention, const struct heap_graph *graph,
                    const struct reach *reach)
{
    const struct dominators *dominators = &retention->dominators;
    retention->reach = reach;
    retention->steps_left = (graph->count + graph->targets.size) * STEPS_PER_NODE;
    if (!dominators_find(&retention->dominators, graph, reach))
        return false;
    uint64_t *own = retention->own_words = calloc(dominators->count, sizeof *own);
    uint32_t *under = retention->targets = calloc(dominators->count, sizeof *under);
    retention->chosen = calloc(dominators->count, sizeof *retention->chosen);
    if (!own || !under || !retention->chosen)
        return false;
    const struct graph_target *targets = (const struct graph_target *)graph->targets.data;
    for (size_t i = 0; i < graph->targets.size / sizeof *targets; i++)
        under[dominators->ranks[targets[i].node]]++;
    for (size_t rank = dominators->count - 1; rank; rank--) {
        own[rank] += graph->words[dominators->nodes[rank]];
        under[dominators->nearest[rank]] += under[rank];
        own[dominators->nearest[rank]] += under[rank] ? 0 : own[rank];
    }
    return true;
}

void retention_free(struct retention *retention)
{
    dominators_free(&retention->dominators);
    free(retention->own_words);
    free(retention->targets);
    free(retention->chosen);
    buffer_free(&retention->visited);
}

// False if it has been visited, or no more may be. A visited rank has a `chosen` of 1 or more.
static bool visit(struct retention *retention, uint32_t rank)
{
    if (retention->chosen[rank] || !retention->steps_left)
        return false;
    buffer_append_u32(&retention->visited, rank);
    retention->steps_left--;
    retention->chosen[rank] = !retention->visited.failed;
    return !retention->visited.failed;
}

static void forget_visits(struct retention *retention)
{
    for (size_t i = 0; i < retention->visited.size / sizeof(uint32_t); i++)
        retention->chosen[((const uint32_t *)retention->visited.data)[i]] = 0;
    buffer_clear(&retention->visited);
}

uint32_t retention_collection_depth(struct retention *retention, const struct heap_graph *graph,
                                    const heap_node *nodes, size_t count)
{
    const struct reach *reach = retention->reach;
    uint32_t fork_depth = UINT32_MAX;
    uint32_t element_depth = 0; // just below the last array on the way
    for (size_t i = 0; i < count; i++) {
        heap_node node = nodes[i];
        for (; node && visit(retention, retention->dominators.ranks[node]);
             node = reach->parent[node])
            if (!element_depth && heap_graph_class(graph, node)->role == ROLE_ARRAY)
                element_depth = reach->depth[node] + 1;
        // The modules of one context share their node.
        if (nodes[i] != nodes[0] && reach->depth[node] < fork_depth)
            fork_depth = reach->depth[node];
    }
    forget_visits(retention);
    return fork_depth == UINT32_MAX ? element_depth : fork_depth;
}

static int highest_first(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a < b) - (a > b);
}

uint64_t retention_bytes(struct retention *retention, const heap_node *nodes, size_t count,
                         uint32_t depth)
{
    const struct dominators *dominators = &retention->dominators;
    uint32_t *chosen = retention->chosen;
    for (size_t i = 0; i < count; i++) {
        uint32_t own = dominators->ranks[nodes[i]];
        for (uint32_t rank = own; rank &&
                                  retention->reach->depth[dominators->nodes[rank]] >= depth &&
                                  visit(retention, rank);)
            rank = dominators->nearest[rank];
        chosen[own] += chosen[own] > 0;
    }
    uint32_t *ranks = (uint32_t *)retention->visited.data;
    size_t visited = retention->visited.size / sizeof *ranks;
    if (visited)
        qsort(ranks, visited, sizeof *ranks, highest_first);
    double words = 0;
    for (size_t i = 0; i < visited; i++) {
        uint32_t share = chosen[ranks[i]] - 1;
        uint32_t above = dominators->nearest[ranks[i]];
        words += (double)retention->own_words[ranks[i]] * share / retention->targets[ranks[i]];
        chosen[above] += chosen[above] ? share : 0;
    }
    forget_visits(retention);
    return (uint64_t)(words * WALK_WORD_BYTES);
}
