#include "analysis/heap/holdings.h"

#include "analysis/heap/paths.h"
#include "analysis/heap/retention.h"
#include "base/hash.h"
#include "record/layout.h"
#include "record/records.h"

#include <stdlib.h>

// A target that is held.
struct member {
    const struct graph_target *target;
    const struct heap_path *path;
    uint64_t holder; // its path, and whether it is a module
    uint64_t owner;  // its creator, or the one that an earlier target is joined to
};

struct members {
    struct member *items;
    size_t count;
};

struct work {
    const struct heap_graph *graph;
    const struct walk_history *before;
    struct walk_history now;
    struct reach reach;
    struct heap_paths paths;
    struct retention retention;
    struct buffer members, nodes, path;
    struct buffer *out;
};

static bool list_members(struct work *work)
{
    const struct graph_target *targets = (const struct graph_target *)work->graph->targets.data;
    for (size_t i = 0; i < work->graph->targets.size / sizeof *targets; i++) {
        const struct walk_target *facts = &targets[i].facts;
        uint64_t *highest = &work->now.highest_ids[facts->is_module];
        *highest = facts->id > *highest ? facts->id : *highest;
        // An allocator that is its own root has no holder on the heap.
        if (work->reach.depth[targets[i].node] <= facts->is_module)
            continue;
        const struct heap_path *path = heap_path_to(&work->paths, targets[i].node);
        if (!path)
            return false;
        struct member member = {&targets[i], path, hash_pair(path->hash, facts->is_module),
                                facts->creator};
        buffer_append(&work->members, &member, sizeof member);
    }
    return !work->members.failed;
}

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_holder(const void *left, const void *right)
{
    return compare(((const struct member *)left)->holder, ((const struct member *)right)->holder);
}

static int by_owner(const void *left, const void *right)
{
    return compare(((const struct member *)left)->owner, ((const struct member *)right)->owner);
}

static int by_shape(const void *left, const void *right)
{
    return compare(((const struct member *)left)->target->facts.shape,
                   ((const struct member *)right)->target->facts.shape);
}

static int by_body(const void *left, const void *right)
{
    return compare(((const struct member *)left)->target->facts.body,
                   ((const struct member *)right)->target->facts.body);
}

typedef int member_order(const void *left, const void *right);

static struct members sorted(struct members members, member_order *order)
{
    if (members.count)
        qsort(members.items, members.count, sizeof *members.items, order);
    return members;
}

// Takes the first members that are equal in that order. False at the end.
static bool take_run(struct members *rest, member_order *order, struct members *run)
{
    if (!rest->count)
        return false;
    *run = (struct members){rest->items, 1};
    while (run->count < rest->count && order(rest->items, rest->items + run->count) == 0)
        run->count++;
    *rest = (struct members){rest->items + run->count, rest->count - run->count};
    return true;
}

// Earlier targets go to the creator that adds the most of their shape to the same holder.
static void join_earlier(struct members held)
{
    for (struct members rest = sorted(held, by_shape), alike; take_run(&rest, by_shape, &alike);) {
        struct members most = {0};
        for (struct members left = sorted(alike, by_owner), own; take_run(&left, by_owner, &own);)
            if (own.items->owner && own.count > most.count)
                most = own;
        uint64_t owner = most.count ? most.items->owner : 0;
        for (size_t i = 0; i < alike.count && !alike.items[i].owner; i++)
            alike.items[i].owner = owner;
    }
}

// NULL when memory runs out.
static const heap_node *nodes_of(struct work *work, struct members members)
{
    buffer_clear(&work->nodes);
    heap_node *nodes = buffer_extend(&work->nodes, members.count * sizeof *nodes);
    for (size_t i = 0; nodes && i < members.count; i++)
        nodes[i] = members.items[i].target->node;
    return nodes;
}

static bool encode_share(struct work *work, struct record_holder holder, struct members own,
                         uint32_t depth)
{
    holder.creator = own.items->owner;
    for (struct members rest = sorted(own, by_body), same; take_run(&rest, by_body, &same);)
        holder.bodies++;
    for (size_t i = 0; i < own.count; i++) {
        const struct walk_target *facts = &own.items[i].target->facts;
        ++*(facts->creator ? &holder.count : &holder.earlier);
        if (facts->creator && (!holder.oldest || facts->id < holder.oldest))
            holder.oldest = facts->id;
    }
    const heap_node *nodes = nodes_of(work, own);
    if (!nodes)
        return false;
    holder.retained_bytes = retention_bytes(&work->retention, nodes, own.count, depth);
    record_encode(&(struct record){.type = RECORD_HOLDER, .holder = holder}, work->out);
    return true;
}

static bool encode_holder(struct work *work, struct members held)
{
    const struct map_slot *before = map_find(&work->before->counts, held.items->holder);
    struct map_slot *now = map_insert(&work->now.counts, held.items->holder);
    const heap_node *nodes = nodes_of(work, held);
    buffer_clear(&work->path);
    const struct heap_path *root = heap_path_append(held.items->path, &work->path);
    if (!now || !nodes || work->path.failed)
        return false;
    now->number = held.count;
    struct record_holder holder = {
        .is_of_modules = held.items->target->facts.is_module,
        .whole_count = held.count,
        .previous_count = before ? before->number : 0,
        .is_static = root->is_static,
        .root = root->type,
        .path = buffer_span(&work->path),
    };
    for (size_t i = 0; i < held.count; i++) {
        const struct walk_target *facts = &held.items[i].target->facts;
        holder.whole_new +=
            facts->creator && facts->id > work->before->highest_ids[facts->is_module];
    }
    uint32_t depth = retention_collection_depth(&work->retention, work->graph, nodes, held.count);
    join_earlier(held);
    for (struct members rest = sorted(held, by_owner), own; take_run(&rest, by_owner, &own);)
        if (!encode_share(work, holder, own, depth))
            return false;
    return true;
}

static bool encode(struct work *work)
{
    const struct heap_graph *graph = work->graph;
    if (!reach_find(&work->reach, graph) || !list_members(work) ||
        !retention_open(&work->retention, graph, &work->reach))
        return false;
    buffer_append_text(work->out, SEGMENT_MAGIC);
    buffer_append_u32(work->out, FORMAT_VERSION);
    struct members all = {(struct member *)work->members.data,
                          work->members.size / sizeof(struct member)};
    for (struct members rest = sorted(all, by_holder), held; take_run(&rest, by_holder, &held);)
        if (!encode_holder(work, held))
            return false;
    struct record_walk walk = {graph->end.time_ns, graph->end.epoch, work->before->time_ns,
                               graph->count - 1, graph->end.heap_bytes};
    record_encode(&(struct record){.type = RECORD_WALK, .walk = walk}, work->out);
    return !work->out->failed;
}

bool holdings_encode(const struct heap_graph *graph, struct walk_history *history,
                     struct buffer *out)
{
    struct work work = {.graph = graph,
                        .before = history,
                        .out = out,
                        .paths = {.graph = graph, .reach = &work.reach}};
    work.now = (struct walk_history){
        graph->end.time_ns, {history->highest_ids[0], history->highest_ids[1]}, {0}};
    bool is_encoded = encode(&work);
    walk_history_free(is_encoded ? history : &work.now);
    if (is_encoded)
        *history = work.now;
    reach_free(&work.reach);
    heap_paths_free(&work.paths);
    retention_free(&work.retention);
    buffer_free(&work.members);
    buffer_free(&work.nodes);
    buffer_free(&work.path);
    return is_encoded;
}

void walk_history_free(struct walk_history *history)
{
    map_free(&history->counts);
}
