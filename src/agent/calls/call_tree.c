#include "agent/calls/call_tree.h"

#include "agent/core/lock.h"
#include "os/own_threads.h"
#include "record/probe_records.h"

#include <stdlib.h>

enum {
    NODE_BITS = 13,
    NODE_SLOTS = 1 << NODE_BITS,
    MOST_NODES = NODE_SLOTS / 2,
    GROUP_BITS = 8,
    MOST_RUNNING = 48, // on one thread
};

// A node is numbered by its slot, from 1. Its key joins its caller's number and its probe.
static struct node {
    atomic_uint_fast64_t key, calls, completed, total_ns, self_ns;
} nodes[NODE_SLOTS];
static atomic_uint node_count, most_depth;
static atomic_bool is_full;
static atomic_uint_fast64_t generation; // odd while a tree is open

// Its owner, each stack that it is on, and each of its running callees hold a reference.
struct tree_call {
    atomic_uint references;
    uint64_t generation;
    struct tree_call *caller;
    const struct tree_method *method;
    uint32_t node;
    unsigned depth; // below the nearest root
    uint64_t start_ns;

    // Async callees can run at once, so self time is the time in which none does.
    pthread_mutex_t lock;
    unsigned running_callees;
    uint64_t covered_since_ns, covered_ns;
};

struct running {
    size_t count;
    struct tree_call *calls[MOST_RUNNING];
};

// Finding a thread's own state takes a call into libc, which would be most of what a callee pays
// outside the root. So threads fall into groups by a hash, and a group knows how many of its
// threads are running calls.
static struct group {
    _Alignas(64) atomic_uint busy_threads, skips;
} groups[1 << GROUP_BITS];

static struct group *own_group(void)
{
    return &groups[own_thread_mark() * UINT64_C(0x9E3779B97F4A7C15) >> (64 - GROUP_BITS)];
}

static void release(struct tree_call *call)
{
    while (call && atomic_fetch_sub(&call->references, 1) == 1) {
        struct tree_call *caller = call->caller;
        free(call);
        call = caller;
    }
}

static void pop_to(struct running *running, size_t count)
{
    if (running->count && !count)
        own_group()->busy_threads--;
    while (running->count > count)
        release(running->calls[--running->count]);
}

static void thread_ended(UNUSED struct thread *thread, void *running)
{
    pop_to(running, 0);
}

static struct thread_part part = {.size = sizeof(struct running), .end = thread_ended};

void call_tree_init(void)
{
    thread_part_add(&part);
}

bool call_tree_open(unsigned depth)
{
    if (generation % 2)
        return false;
    for (struct node *node = nodes; node_count && node < nodes + NODE_SLOTS; node++)
        node->key = node->calls = node->completed = node->total_ns = node->self_ns = 0;
    node_count = 0;
    is_full = false;
    most_depth = depth;
    generation++;
    return true;
}

void call_tree_close(void)
{
    generation += generation % 2;
}

bool call_tree_encode(struct buffer *out)
{
    for (size_t i = 0; node_count && i < NODE_SLOTS; i++) {
        const struct node *node = &nodes[i];
        uint64_t key = node->key, self_ns = node->self_ns, completed = node->completed;
        struct tree_node fields = {i + 1,     key >> 32,      (uint32_t)key, node->calls,
                                   completed, node->total_ns, self_ns};
        if (key)
            tree_node_fields(&(struct codec){.out = out}, &fields);
    }
    return is_full;
}

// 0 if there is no room.
static uint32_t node_for(uint32_t caller, uint64_t probe)
{
    uint64_t key = (uint64_t)caller << 32 | probe;
    for (size_t slot = key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - NODE_BITS);;
         slot = (slot + 1) % NODE_SLOTS) {
        uint_fast64_t found = atomic_load_explicit(&nodes[slot].key, memory_order_relaxed);
        if (!found && node_count >= MOST_NODES) {
            is_full = true;
            return 0;
        }
        if (!found && atomic_compare_exchange_strong(&nodes[slot].key, &found, key))
            node_count++;
        if (!found || found == key)
            return (uint32_t)slot + 1;
    }
}

bool call_tree_counts(const struct tree_call *call)
{
    return call->node && call->generation == generation;
}

static struct tree_call *innermost(const struct running *running)
{
    struct tree_call *call = running->count ? running->calls[running->count - 1] : NULL;
    return call && call_tree_counts(call) ? call : NULL;
}

// A root that another root calls gets the whole depth below it, unless it calls itself.
static unsigned depth_of(const struct tree_method *method, const struct tree_call *caller)
{
    const struct tree_call *outer = caller;
    while (method->role == TREE_ROOT && outer && outer->method != method)
        outer = outer->caller;
    return outer ? caller->depth + 1 : 0;
}

static struct tree_call *push_new(struct thread *thread, struct tree_call prototype)
{
    struct tree_call *call = malloc(sizeof *call);
    if (!call)
        return NULL;
    *call = prototype;
    call->references = 1;
    call_tree_resume(thread, call);
    return call;
}

bool call_tree_may_skip(void)
{
    struct group *group = own_group();
    unsigned skips = atomic_load_explicit(&group->skips, memory_order_relaxed) + 1;
    atomic_store_explicit(&group->skips, skips, memory_order_relaxed);
    return skips % 32 && !atomic_load_explicit(&group->busy_threads, memory_order_relaxed);
}

struct tree_call *call_tree_enter(struct thread *thread, struct tree_method *method, bool has_end)
{
    struct running *running = thread_part_of(thread, &part);
    struct tree_call *caller = innermost(running);
    int role = atomic_load_explicit(&method->role, memory_order_relaxed);
    if (role != TREE_ROOT && (!caller || !role))
        return NULL;
    unsigned depth = depth_of(method, caller);
    uint64_t open = generation;
    uint32_t node = depth <= most_depth && open % 2 && running->count < MOST_RUNNING
                        ? node_for(caller ? caller->node : 0, method->probe)
                        : 0;
    if (node)
        nodes[node - 1].calls++;
    struct tree_call *call =
        node && has_end
            ? push_new(thread, (struct tree_call){.generation = open,
                                                  .caller = caller,
                                                  .method = method,
                                                  .node = node,
                                                  .depth = depth,
                                                  .start_ns = clock_ns(CLOCK_MONOTONIC)})
            : NULL;
    if (call && caller) {
        caller->references++;
        lock(&caller->lock);
        if (!caller->running_callees++)
            caller->covered_since_ns = call->start_ns;
        unlock(&caller->lock);
    }
    return call;
}

struct tree_call *call_tree_hide(struct thread *thread)
{
    return innermost(thread_part_of(thread, &part)) ? push_new(thread, (struct tree_call){0})
                                                    : NULL;
}

void call_tree_resume(struct thread *thread, struct tree_call *call)
{
    struct running *running = thread_part_of(thread, &part);
    if (running->count == MOST_RUNNING ||
        (running->count && running->calls[running->count - 1] == call))
        return;
    if (!running->count)
        own_group()->busy_threads++;
    call->references++;
    running->calls[running->count++] = call;
}

void call_tree_pause(struct thread *thread, struct tree_call *call)
{
    struct running *running = thread_part_of(thread, &part);
    size_t count = running->count;
    while (count && running->calls[count - 1] != call)
        count--;
    if (count)
        pop_to(running, count - 1);
}

static uint64_t covered_until(const struct tree_call *call, uint64_t now)
{
    bool is_covered = call->running_callees && now > call->covered_since_ns;
    return call->covered_ns + (is_covered ? now - call->covered_since_ns : 0);
}

void call_tree_end(struct tree_call *call, bool has_completed)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    if (has_completed && call_tree_counts(call)) {
        lock(&call->lock);
        uint64_t total_ns = now - call->start_ns, covered_ns = covered_until(call, now);
        unlock(&call->lock);
        struct node *node = &nodes[call->node - 1];
        node->total_ns += total_ns;
        node->self_ns += total_ns > covered_ns ? total_ns - covered_ns : 0;
        node->completed++;
    }
    struct tree_call *caller = call->caller;
    if (caller) {
        lock(&caller->lock);
        if (caller->running_callees == 1)
            caller->covered_ns = covered_until(caller, now);
        caller->running_callees--;
        unlock(&caller->lock);
    }
    release(call);
}
