#include "analysis/source/call_search.h"

// The JIT's own limits are a little lower than these.
enum {
    LARGEST_INLINEE = 128,
    LARGEST_INLINEE_WITH_PROFILE = 1024,
};

enum {
    MOST_NODES = 256 * 1024,
    MOST_EDGES = 1024 * 1024,
    NEAR_EDGES = 16 * 1024,
    MOST_LISTING_STEPS = 16 * 1024,
    DEEPEST_DELEGATE_CALL = 3,
    CALLEE = 0, // the number of the node at which every path ends
};

// A method, either before the outer frame's one real call or after it. Before, the method was
// inlined and any of its calls may lead on. After, only a tail call can have taken its frame away.
struct node {
    struct graph_method *method;
    bool is_inlined;
    bool follows_name; // every way to it that is known takes an edge that `is_by_name`
    uint32_t from, to; // the calls in this part of its IL are followed
    uint32_t depth;
    uint32_t first_edge, edge_count;
    uint32_t newest_edge_in; // its number plus 1
    uint32_t distance;       // to the callee, plus 1; 0 if no path leads there
};

struct edge {
    const struct graph_call *call;
    uint32_t from, to;
    uint32_t next_edge_in;
    bool is_guess;
    bool is_by_name; // to a library's override, for which nothing speaks but its name
};

void call_search_free(struct call_search *search)
{
    buffer_free(&search->nodes);
    buffer_free(&search->edges);
    map_free(&search->node_numbers);
    buffer_free(&search->mentioned_assemblies);
    buffer_free(&search->mentioned_methods);
    map_free(&search->mentioned_types);
    buffer_free(&search->paths);
}

static size_t node_count(const struct call_search *search)
{
    return search->nodes.size / sizeof(struct node);
}

static struct node *node_at(const struct call_search *search, size_t number)
{
    return (struct node *)search->nodes.data + number;
}

static struct edge *edge_at(const struct call_search *search, size_t number)
{
    return (struct edge *)search->edges.data + number;
}

// Returns its number, or SIZE_MAX if there is no room.
static size_t add_node(struct call_search *search, struct node node)
{
    if (!search->nodes.size)
        buffer_append(&search->nodes, &(struct node){.distance = 1}, sizeof node);
    if (node_count(search) >= MOST_NODES)
        return SIZE_MAX;
    buffer_append(&search->nodes, &node, sizeof node);
    return search->nodes.failed ? SIZE_MAX : node_count(search) - 1;
}

static size_t node_of(struct call_search *search, struct graph_method *method, bool is_inlined,
                      uint32_t depth)
{
    struct map_slot *slot = map_insert(&search->node_numbers, (uintptr_t)method + is_inlined);
    if (slot && !slot->number)
        slot->number =
            add_node(search, (struct node){method, is_inlined, .to = UINT32_MAX, .depth = depth});
    return slot ? slot->number : SIZE_MAX;
}

size_t call_search_start_in(struct call_search *search, struct graph_method *frame, uint32_t from,
                            uint32_t to)
{
    return add_node(search, (struct node){frame, true, .from = from, .to = to});
}

size_t call_search_start_at(struct call_search *search, struct graph_method *method,
                            bool is_inlined)
{
    return node_of(search, method, is_inlined, 1);
}

bool call_search_may_inline(struct call_graph *graph, struct graph_method *method, bool has_profile)
{
    uint32_t largest = has_profile ? LARGEST_INLINEE_WITH_PROFILE : LARGEST_INLINEE;
    if (!method->il_bytes || method->keeps_its_frame ||
        (method->il_bytes > largest && !method->asks_for_inlining))
        return false;
    call_graph_read(graph, method);
    return method->returns;
}

static void add_edge(struct call_search *search, struct edge edge, size_t to)
{
    size_t number = search->edges.size / sizeof edge;
    if (to == SIZE_MAX || number >= MOST_EDGES)
        return;
    edge.to = (uint32_t)to;
    struct node *end = node_at(search, to);
    end->follows_name = (edge.is_by_name || node_at(search, edge.from)->follows_name) &&
                        (!end->newest_edge_in || end->follows_name);
    edge.next_edge_in = end->newest_edge_in;
    buffer_append(&search->edges, &edge, sizeof edge);
    if (search->edges.failed)
        return;
    end->newest_edge_in = (uint32_t)number + 1;
    node_at(search, edge.from)->edge_count++;
}

static bool is_type_mentioned(const struct call_search *search, const struct graph_method *method)
{
    return map_find(&search->mentioned_types, hash_pair(method->assembly->mention, method->type));
}

// Overrides are matched by name, as the types of objects are unknown.
static bool may_call(const struct graph_call *call, const struct graph_method *method)
{
    if (call->target == method || call->kind != CALL_VIRTUAL)
        return call->target == method;
    return (method->is_virtual || method->is_static) &&
           span_equals(call->name, name_last_part(method->name)) &&
           (!call->target || call->target->parameters == method->parameters);
}

// A static method may have its first argument bound.
static bool fits_delegate(const struct graph_method *method, const struct graph_method *invoke)
{
    return method->parameters == invoke->parameters ||
           (method->is_static && method->parameters == invoke->parameters + 1);
}

static bool may_call_callee(const struct call_search *search, const struct graph_call *call)
{
    const struct search_goal *goal = &search->goal;
    if (call->target && call->target->invokes_delegate)
        return search->rules.delegates == DELEGATES_TO_CALLEE &&
               (!goal->callee || fits_delegate(goal->callee, call->target));
    if (goal->callee)
        return may_call(call, goal->callee);
    return (call->kind == CALL_VIRTUAL || !call->target) &&
           span_equals(name_last_part(call->name), goal->callee_name);
}

// Whether this can be the one call that the outer frame's machine code really makes.
static bool may_be_real(const struct call_search *search, const struct graph_call *call)
{
    return !search->goal.is_indirect || call->kind == CALL_VIRTUAL || call->is_generic ||
           !call->target || call->target->invokes_delegate;
}

// The search spreads outward from the frame, so its first edges are the nearest.
static bool is_near_frame(const struct call_search *search)
{
    return search->edges.size / sizeof(struct edge) <= NEAR_EDGES;
}

// Follows a call into a method that left no frame.
static void follow(struct call_search *search, struct edge edge, struct graph_method *target,
                   bool may_inline)
{
    struct node from = *node_at(search, edge.from);
    const struct graph_method *called = search->goal.called;
    // The JIT has a budget for each method, which a chain of large inlinees soon uses up.
    bool has_profile =
        target->assembly->is_mine ? is_near_frame(search) : search->rules.has_profile;
    if (!target->il_bytes || target->keeps_its_frame || from.depth + 1 >= PATH_MOST_STEPS)
        return;
    bool is_inlined = from.is_inlined && may_inline && search->rules.inlines &&
                      call_search_may_inline(search->graph, target, has_profile);
    if (is_inlined)
        add_edge(search, edge, node_of(search, target, true, from.depth + 1));
    // An inlined copy reaches all that a tail call does, unless the real call is of another kind.
    bool is_called = !from.is_inlined || (called ? target == called
                                                 : (!is_inlined || search->goal.is_indirect) &&
                                                       may_be_real(search, edge.call));
    if (is_called)
        add_edge(search, edge, node_of(search, target, false, from.depth + 1));
}

static void follow_overrides(struct call_search *search, struct edge edge,
                             struct assembly *assembly, bool is_guess)
{
    struct method_list overrides = call_graph_overrides(search->graph, assembly, edge.call->name);
    for (size_t i = 0; i < overrides.count; i++) {
        struct graph_method *method = overrides.items[i];
        edge.is_guess = is_guess && !is_type_mentioned(search, method);
        if (method != edge.call->target && method != search->goal.called &&
            may_call(edge.call, method))
            follow(search, edge, method, true);
    }
}

// Before the JIT inlines a virtual method, it tests for the object's type, or has made the object.
static void follow_mentioned_types(struct call_search *search, struct edge edge, bool also_mine)
{
    struct buffer *list = &search->mentioned_assemblies;
    struct assembly *const *assemblies = (const void *)list->data;
    for (size_t i = 0; !list->failed && i < list->size / sizeof(void *); i++) {
        if (assemblies[i]->is_mine && !also_mine)
            continue;
        struct method_list overrides =
            call_graph_overrides(search->graph, assemblies[i], edge.call->name);
        for (size_t j = 0; j < overrides.count; j++)
            if (is_type_mentioned(search, overrides.items[j]) &&
                overrides.items[j] != edge.call->target && may_call(edge.call, overrides.items[j]))
                follow(search, edge, overrides.items[j], true);
    }
}

static void list_mentioned(struct call_search *search)
{
    struct map listed = {0};
    struct reader reader = reader_of(search->goal.mentions);
    for (struct mention mention; mention_next(&reader, &mention);) {
        struct assembly_files *files = &search->graph->files;
        const struct graph_method *method =
            mention.kind == MENTION_ADDRESS
                ? call_graph_method(search->graph, assembly_of_mention(files, mention.assembly),
                                    mention.token)
                : NULL;
        if (method)
            buffer_append(&search->mentioned_methods, (const void *)&method, sizeof(void *));
        if (mention.kind == MENTION_TYPE)
            (void)map_insert(&search->mentioned_types, hash_pair(mention.assembly, mention.token));
        uint64_t key = mention.assembly + UINT64_C(1);
        if (mention.kind != MENTION_TYPE || map_find(&listed, key) || !map_insert(&listed, key))
            continue;
        struct assembly *assembly = assembly_of_mention(files, mention.assembly);
        if (assembly)
            buffer_append(&search->mentioned_assemblies, (const void *)&assembly, sizeof(void *));
    }
    map_free(&listed);
}

static void follow_virtual(struct call_search *search, struct edge edge)
{
    struct graph_method *called = search->goal.called;
    const struct graph_method *callee = search->goal.callee;
    const struct graph_method *declared = edge.call->target;
    bool is_mine = node_at(search, edge.from)->method->assembly->is_mine;
    if (called && called != declared && may_call(edge.call, called))
        follow(search, edge, called, true);
    // The overrides of names such as Equals or Dispose lead to all the rest of a large assembly,
    // and so to any callee at all. They are followed only near the frame, where the search begins,
    // and a path may take only one of a library's.
    bool is_near = is_near_frame(search);
    struct assembly *const *own = (const void *)search->own_assemblies.data;
    for (size_t i = 0; i < search->own_assemblies.size / sizeof(void *); i++)
        if (is_near && (is_mine || search->rules.has_profile))
            follow_overrides(search, edge, own[i], !is_mine);
    follow_mentioned_types(search, edge, !is_near);
    if (!search->rules.has_profile || node_at(search, edge.from)->follows_name || !is_near)
        return;
    edge.is_by_name = true;
    if (callee && !callee->assembly->is_mine)
        follow_overrides(search, edge, callee->assembly, false);
    if (declared && !declared->assembly->is_mine &&
        (!callee || declared->assembly != callee->assembly))
        follow_overrides(search, edge, declared->assembly, false);
}

// The JIT inlines a delegate's method only behind a test for its address.
static void follow_delegate(struct call_search *search, struct edge edge)
{
    enum delegate_reach reach = search->rules.delegates;
    struct method_list tested_for = {(void *)search->mentioned_methods.data,
                                     search->mentioned_methods.size / sizeof(void *)};
    for (size_t i = 0; i < tested_for.count; i++)
        if (fits_delegate(tested_for.items[i], edge.call->target))
            follow(search, edge, tested_for.items[i], true);
    uint32_t deepest = reach == DELEGATES_TO_OWN_METHODS ? 0 : DEEPEST_DELEGATE_CALL;
    if (reach < DELEGATES_TO_OWN_TARGETS || node_at(search, edge.from)->depth > deepest)
        return;
    struct method_list own = call_graph_own_methods(search->graph);
    search->own_assemblies = call_graph_own_assemblies(search->graph);
    for (size_t i = 0; i < own.count; i++) {
        struct graph_method *method = own.items[i];
        edge.is_guess = true;
        if (reach == DELEGATES_TO_OWN_METHODS ||
            (method->maker && method->parameters == edge.call->target->parameters))
            follow(search, edge, method, false);
    }
}

static void spread_from(struct call_search *search, size_t number)
{
    struct node node = *node_at(search, number);
    const struct search_goal *goal = &search->goal;
    node_at(search, number)->first_edge = (uint32_t)(search->edges.size / sizeof(struct edge));
    call_graph_read(search->graph, node.method);
    bool may_end = !node.is_inlined || !goal->called || goal->called == goal->callee;
    for (size_t i = 0; i < node.method->call_count; i++) {
        const struct graph_call *call = &node.method->calls[i];
        if (call->offset < node.from || call->offset >= node.to || call->kind == CALL_ADDRESS ||
            !(node.is_inlined || call->is_last))
            continue;
        struct edge edge = {.call = call, .from = (uint32_t)number};
        if (may_end && may_call_callee(search, call) &&
            (!node.is_inlined || may_be_real(search, call))) {
            add_edge(search, edge, CALLEE);
            continue;
        }
        if (call->target && call->target->invokes_delegate)
            follow_delegate(search, edge);
        else if (call->target)
            follow(search, edge, call->target, true);
        if (call->kind == CALL_VIRTUAL)
            follow_virtual(search, edge);
    }
}

static void measure_distances(struct call_search *search)
{
    struct buffer queue = {0};
    buffer_append_u32(&queue, CALLEE);
    for (size_t at = 0; !queue.failed && at < queue.size / sizeof(uint32_t); at++) {
        const struct node *node = node_at(search, ((const uint32_t *)queue.data)[at]);
        for (uint32_t in = node->newest_edge_in; in; in = edge_at(search, in - 1)->next_edge_in) {
            uint32_t caller = edge_at(search, in - 1)->from;
            if (node_at(search, caller)->distance)
                continue;
            node_at(search, caller)->distance = node->distance + 1;
            buffer_append_u32(&queue, caller);
        }
    }
    buffer_free(&queue);
}

void call_search_run(struct call_search *search)
{
    search->own_assemblies = call_graph_own_assemblies(search->graph);
    if (search->rules.inlines)
        list_mentioned(search);
    for (size_t number = CALLEE + 1; number < node_count(search); number++)
        spread_from(search, number);
    if (node_count(search))
        measure_distances(search);
}

bool call_search_reaches(const struct call_search *search, size_t start)
{
    return start < node_count(search) && node_at(search, start)->distance;
}

size_t call_search_distance(const struct call_search *search, const struct graph_method *method)
{
    size_t least = SIZE_MAX;
    for (uintptr_t is_inlined = 0; is_inlined <= 1; is_inlined++) {
        const struct map_slot *slot =
            map_find(&search->node_numbers, (uintptr_t)method + is_inlined);
        if (slot && call_search_reaches(search, slot->number) &&
            node_at(search, slot->number)->distance - 1 < least)
            least = node_at(search, slot->number)->distance - 1;
    }
    return least;
}

static bool is_own_node(const struct call_search *search, size_t number)
{
    return number != CALLEE && node_at(search, number)->method->assembly->is_mine;
}

static bool is_on_path(const struct call_path *path, const struct graph_method *method)
{
    for (size_t i = 0; i < path->count; i++)
        if (path->steps[i].method == method)
            return true;
    return false;
}

// Of the edges into other code than the program's, only the one nearest to the callee is listed:
// one for each call in the program's own method, and one for the whole of any other method.
static bool is_worth_listing(const struct call_search *search, const struct node *node,
                             size_t number)
{
    const struct edge *edge = edge_at(search, number);
    uint32_t distance = node_at(search, edge->to)->distance;
    if (!distance || is_own_node(search, edge->to))
        return distance;
    for (size_t i = node->first_edge; i < node->first_edge + node->edge_count; i++) {
        const struct edge *rival = edge_at(search, i);
        uint32_t its_distance = node_at(search, rival->to)->distance;
        bool competes = (rival->call == edge->call || !node->method->assembly->is_mine) &&
                        its_distance && !is_own_node(search, rival->to);
        if (competes && (its_distance < distance || (its_distance == distance && i < number)))
            return false;
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by PATH_MOST_STEPS
static void list_from(struct call_search *search, size_t number, struct call_path *path)
{
    if (number == CALLEE) {
        buffer_append(&search->paths, path, sizeof *path);
        return;
    }
    const struct node *node = node_at(search, number);
    if (path->count == PATH_MOST_STEPS || is_on_path(path, node->method))
        return;
    const struct graph_method *guess = path->guess;
    struct path_step *step = &path->steps[path->count++];
    for (size_t i = node->first_edge; i < node->first_edge + node->edge_count; i++) {
        const struct edge *edge = edge_at(search, i);
        if (search->paths.size / sizeof *path >= SEARCH_MOST_PATHS ||
            !is_worth_listing(search, node, i) || ++search->steps_taken > MOST_LISTING_STEPS)
            continue;
        *step = (struct path_step){node->method, edge->call, node->is_inlined};
        path->guess = !guess && edge->is_guess ? node_at(search, edge->to)->method : guess;
        list_from(search, edge->to, path);
    }
    path->count--;
    path->guess = guess;
}

void call_search_list(struct call_search *search, size_t start)
{
    struct call_path path = {0};
    if (call_search_reaches(search, start))
        list_from(search, start, &path);
}
