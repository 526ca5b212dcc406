// The agent keeps one tree for a set, in which a probed method may also stand under another. So a
// method's own tree is the sum of all places where it is outermost.
#include "analysis/probes/call_trees.h"

#include "base/hash.h"

#include <inttypes.h>

enum {
    LARGEST_ID = 1 << 16,
    DEEPEST = 64,
    MOST_STEPS = 1000000, // for all trees of a set; real ones need far fewer
    // Inlined copies that point to a callee's calls having been missed.
    LIKELY_GAPS = GAP_GENERATED_CALLER | GAP_RUNNING_LOOP | GAP_DEEP | GAP_PATCHED,
};

struct recorded_node {
    struct tree_node fields;
    struct recorded_node *first_callee, *next;
};

struct unseen_callee {
    const struct probe_row *row;
    struct unseen_callee *next;
};

struct building {
    struct probes *probes;
    const struct probed_set *set;
    struct arena scratch;
    struct map nodes;  // by id plus one; id 0 stands above the roots
    struct map unseen; // by the caller's probe
    struct map merged; // by the caller's address and the probe
    uint64_t path[DEEPEST];
    size_t steps;
    bool failed;
};

static struct recorded_node *node_at(struct building *building, uint64_t id)
{
    struct map_slot *slot = map_insert(&building->nodes, id + 1);
    if (slot && !slot->pointer)
        slot->pointer = arena_allocate(&building->scratch, sizeof(struct recorded_node));
    building->failed |= !slot || !slot->pointer;
    return slot ? slot->pointer : NULL;
}

static void read_nodes(struct building *building)
{
    struct codec codec = {.in = reader_of(building->set->tree.nodes)};
    while (reader_left(&codec.in) && !building->failed) {
        struct tree_node fields = {0};
        tree_node_fields(&codec, &fields);
        if (codec.in.failed || !fields.id || fields.id > LARGEST_ID || fields.caller > LARGEST_ID)
            return;
        struct recorded_node *node = node_at(building, fields.id),
                             *caller = node_at(building, fields.caller);
        if (!node || !caller || node->fields.id)
            continue;
        node->fields = fields;
        node->next = caller->first_callee;
        caller->first_callee = node;
    }
}

static void read_edges(struct building *building)
{
    for (struct reader edges = reader_of(building->set->tree.edges);
         reader_left(&edges) && !building->failed;) {
        uint64_t caller = reader_varint(&edges);
        const struct probe_row *row =
            probes_find(building->probes, building->set, reader_varint(&edges));
        if (!caller || !row ||
            !(call_node_is_unprobed(&(struct call_node){.row = row}) ||
              row->record.gaps & LIKELY_GAPS))
            continue;
        struct unseen_callee *callee = arena_allocate(&building->scratch, sizeof *callee);
        if (callee)
            *callee = (struct unseen_callee){row, map_get(&building->unseen, caller)};
        building->failed |= !callee || !map_put(&building->unseen, caller, callee);
    }
}

// `caller` is NULL for a row's own node.
static struct call_node *node_for(struct building *building, struct call_node *caller,
                                  const struct probe_row *row)
{
    uint64_t key = hash_pair((uintptr_t)caller, row->record.probe);
    struct call_node *node = map_get(&building->merged, key);
    building->steps++;
    if (node)
        return node;
    node = arena_allocate(&building->probes->arena, sizeof *node);
    building->failed |= !node || !map_put(&building->merged, key, node);
    if (node)
        *node = (struct call_node){row, .next = caller ? caller->first_callee : NULL};
    if (node && caller)
        caller->first_callee = node;
    return node;
}

static bool may_go_on(const struct building *building)
{
    return !building->failed && building->steps < MOST_STEPS;
}

// NOLINTBEGIN(misc-no-recursion): bounded by DEEPEST

static void merge(struct building *building, struct call_node *into,
                  const struct recorded_node *from, size_t depth)
{
    into->calls += from->fields.calls;
    into->completed += from->fields.completed;
    into->total_ns += from->fields.total_ns;
    bool is_deepest = depth >= building->set->tree.depth || depth == DEEPEST;
    into->self_ns += is_deepest ? from->fields.total_ns : from->fields.self_ns;
    for (const struct recorded_node *callee = from->first_callee;
         callee && !is_deepest && may_go_on(building); callee = callee->next) {
        const struct probe_row *row =
            probes_find(building->probes, building->set, callee->fields.probe);
        struct call_node *node = row ? node_for(building, into, row) : NULL;
        if (node)
            merge(building, node, callee, depth + 1);
    }
    for (const struct unseen_callee *callee = map_get(&building->unseen, from->fields.probe);
         callee && !is_deepest && may_go_on(building); callee = callee->next)
        (void)node_for(building, into, callee->row);
}

static void find_roots(struct building *building, const struct recorded_node *caller, size_t depth)
{
    for (const struct recorded_node *node = caller->first_callee;
         node && depth < DEEPEST && may_go_on(building); node = node->next) {
        struct probe_row *row = probes_find(building->probes, building->set, node->fields.probe);
        size_t outer = 0;
        while (outer < depth && building->path[outer] != node->fields.probe)
            outer++;
        if (row && row->tree && outer == depth)
            merge(building, row->tree, node, 0);
        building->path[depth] = node->fields.probe;
        find_roots(building, node, depth + 1);
    }
}

static bool comes_before(const struct call_node *a, const struct call_node *b)
{
    return a->total_ns != b->total_ns ? a->total_ns > b->total_ns
                                      : a->row->record.probe < b->row->record.probe;
}

static void sort(struct call_node *caller)
{
    struct call_node *rest = caller->first_callee;
    caller->first_callee = NULL;
    while (rest) {
        struct call_node *node = rest, **link = &caller->first_callee;
        rest = node->next;
        while (*link && comes_before(*link, node))
            link = &(*link)->next;
        node->next = *link;
        *link = node;
        sort(node);
    }
}

// NOLINTEND(misc-no-recursion)

static bool build(struct probes *probes, const struct probed_set *set)
{
    struct building building = {.probes = probes, .set = set};
    for (size_t i = 0; i < probes_count(probes); i++)
        if (probes_row(probes, i)->set == set)
            probes_row(probes, i)->tree = node_for(&building, NULL, probes_row(probes, i));
    read_nodes(&building);
    read_edges(&building);
    const struct recorded_node *top = node_at(&building, 0);
    if (top)
        find_roots(&building, top, 0);
    arena_free(&building.scratch);
    map_free(&building.nodes);
    map_free(&building.unseen);
    map_free(&building.merged);
    return !building.failed;
}

bool call_trees_build(struct probes *probes, struct survey *survey)
{
    for (const struct probed_set *set = probes->sets; set; set = set->next) {
        if (set->tree.depth && !build(probes, set))
            return false;
        if (set->tree.flags & TREE_LACKS_CALLEES)
            survey_warn(survey,
                        "process %" PRIu64
                        ": the tree has more callees than the limit allows. The time of the "
                        "farthest counts as their callers' own. Raise --limit, or lower --depth.",
                        set->pid);
        if (set->tree.flags & TREE_IS_FULL)
            survey_warn(survey,
                        "process %" PRIu64
                        ": the tree is full, so the time of further paths counts as their callers' "
                        "own. Lower --depth, or probe fewer methods.",
                        set->pid);
    }
    for (size_t i = 0; i < probes_count(probes); i++)
        if (probes_row(probes, i)->tree)
            sort(probes_row(probes, i)->tree);
    return true;
}
