#include "analysis/heap/reach.h"

#include <stdlib.h>

struct step {
    heap_node node;
    uint32_t next_edge;
};

void descend(struct descent *descent, heap_node start)
{
    const struct heap_graph *graph = descent->graph;
    struct buffer *stack = &descent->stack;
    if (descent->enter(descent->context, start, 0))
        buffer_append(stack, &(struct step){start, graph->first_edge[start]}, sizeof(struct step));
    while (stack->size && !stack->failed) {
        struct step *top = (struct step *)(stack->data + stack->size) - 1;
        if (top->next_edge == graph->first_edge[top->node + 1]) {
            if (descent->leave)
                descent->leave(descent->context, top->node);
            stack->size -= sizeof *top;
            continue;
        }
        heap_node next = graph->edges[top->next_edge++];
        if (descent->enter(descent->context, next, top->node))
            buffer_append(stack, &(struct step){next, graph->first_edge[next]}, sizeof *top);
    }
}

enum mark {
    MARK_NONE,
    MARK_ORDERED,
    MARK_COVERED, // it is in a cycle that nothing else refers to, or is reached from one
    MARK_IN_SOURCE,
};

struct search {
    const struct heap_graph *graph;
    struct reach *reach;
    uint8_t *marks;
    heap_node *queue; // has room for every node
    size_t queued;
};

static bool list_referrers(struct reach *reach, const struct heap_graph *graph)
{
    uint32_t edge_count = graph->first_edge[graph->count];
    uint32_t *first = reach->first_referrer = calloc(graph->count + 1, sizeof *first);
    reach->referrers = calloc((size_t)edge_count + 1, sizeof *reach->referrers);
    if (!first || !reach->referrers)
        return false;
    for (uint32_t edge = 0; edge < edge_count; edge++)
        first[graph->edges[edge]]++;
    for (size_t node = 1; node <= graph->count; node++)
        first[node] += first[node - 1];
    for (heap_node node = 1; node < graph->count; node++)
        for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            reach->referrers[--first[graph->edges[edge]]] = node;
    return true;
}

static void add_root(struct search *search, heap_node node)
{
    if (search->reach->depth[node])
        return;
    search->reach->depth[node] = 1;
    search->queue[search->queued++] = node;
    buffer_append(&search->reach->roots, &node, sizeof node);
}

static void spread(struct search *search)
{
    const struct heap_graph *graph = search->graph;
    struct reach *reach = search->reach;
    for (size_t i = 0; i < search->queued; i++) {
        heap_node node = search->queue[i];
        for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
            heap_node next = graph->edges[edge];
            if (reach->depth[next])
                continue;
            reach->depth[next] = reach->depth[node] + 1;
            reach->parent[next] = node;
            search->queue[search->queued++] = next;
        }
    }
    search->queued = 0;
}

static bool advance(struct search *search, heap_node node, enum mark mark)
{
    bool is_new = !search->reach->depth[node] && search->marks[node] < mark;
    if (is_new)
        search->marks[node] = (uint8_t)mark;
    return is_new;
}

static bool enter_to_order(void *search, heap_node node, UNUSED heap_node from)
{
    return advance(search, node, MARK_ORDERED);
}

static void leave_in_order(void *context, heap_node node)
{
    struct search *search = context;
    search->queue[search->queued++] = node;
}

static bool enter_to_cover(void *search, heap_node node, UNUSED heap_node from)
{
    return advance(search, node, MARK_COVERED);
}

// An object that is left last by a depth-first search has no referrer outside its own cycle.
static bool find_sources(struct search *search, struct buffer *sources)
{
    struct descent descent = {search->graph, enter_to_order, leave_in_order, search, {0}};
    for (heap_node node = 1; node < search->graph->count; node++)
        descend(&descent, node);
    descent.enter = enter_to_cover;
    descent.leave = NULL;
    while (search->queued) {
        heap_node node = search->queue[--search->queued];
        if (search->marks[node] == MARK_ORDERED)
            buffer_append(sources, &node, sizeof node);
        descend(&descent, node);
    }
    bool is_found = !descent.stack.failed && !sources->failed;
    buffer_free(&descent.stack);
    return is_found;
}

// The greater says more of what holds the cycle. Of equals the lowest address wins, which is mostly
// the oldest object, and so the same from walk to walk.
static int rank_of(const struct heap_graph *graph, heap_node node)
{
    static const int ranks[] = {
        [ROLE_ARRAY] = 0, [ROLE_PLAIN] = 1, [ROLE_RESOLVER] = 2, [ROLE_ALLOCATOR] = 3};
    return ranks[heap_graph_class(graph, node)->role];
}

// All that leads to a source is in its cycle.
static heap_node choose_in_cycle(struct search *search, heap_node source)
{
    const struct reach *reach = search->reach;
    heap_node chosen = source;
    size_t count = 0;
    search->queue[count++] = source;
    search->marks[source] = MARK_IN_SOURCE;
    for (size_t i = 0; i < count; i++) {
        heap_node node = search->queue[i];
        int gain = rank_of(search->graph, node) - rank_of(search->graph, chosen);
        chosen = gain > 0 || (gain == 0 && node < chosen) ? node : chosen;
        for (uint32_t j = reach->first_referrer[node]; j < reach->first_referrer[node + 1]; j++)
            if (advance(search, reach->referrers[j], MARK_IN_SOURCE))
                search->queue[count++] = reach->referrers[j];
    }
    return chosen;
}

// A resolver that no delegate leads to is garbage, which the collection kept for its finalizer. An
// allocator that nothing leads to is held by the runtime, which is the weakest of explanations.
static bool add_sources(struct search *search)
{
    struct buffer list = {0};
    bool is_found = find_sources(search, &list);
    heap_node *sources = (heap_node *)list.data;
    size_t count = is_found ? list.size / sizeof *sources : 0;
    for (size_t i = 0; i < count; i++)
        sources[i] = choose_in_cycle(search, sources[i]);
    for (int takes_allocators = 0; takes_allocators <= 1; takes_allocators++) {
        for (size_t i = 0; i < count; i++) {
            enum walk_role role = heap_graph_class(search->graph, sources[i])->role;
            if (role != ROLE_RESOLVER && (role == ROLE_ALLOCATOR) == takes_allocators)
                add_root(search, sources[i]);
        }
        spread(search);
    }
    buffer_free(&list);
    return is_found;
}

bool reach_find(struct reach *reach, const struct heap_graph *graph)
{
    struct search search = {graph, reach, calloc(graph->count, 1),
                            calloc(graph->count, sizeof(heap_node)), 0};
    reach->parent = calloc(graph->count, sizeof *reach->parent);
    reach->depth = calloc(graph->count, sizeof *reach->depth);
    bool is_found = search.marks && search.queue && reach->parent && reach->depth &&
                    list_referrers(reach, graph);
    const struct graph_slot *slots = (const struct graph_slot *)graph->slots.data;
    for (int takes_named = 1; is_found && takes_named >= 0; takes_named--)
        for (size_t i = 0; i < graph->slots.size / sizeof *slots; i++)
            if ((slots[i].name.size > 0) == takes_named)
                add_root(&search, slots[i].value);
    if (is_found)
        spread(&search);
    is_found = is_found && add_sources(&search) && !reach->roots.failed;
    free(search.marks);
    free(search.queue);
    return is_found;
}

void reach_free(struct reach *reach)
{
    free(reach->parent);
    free(reach->depth);
    buffer_free(&reach->roots);
    free(reach->first_referrer);
    free(reach->referrers);
}
