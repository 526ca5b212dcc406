#include "analysis/heap/holdings.h"
#include "analysis/heap/retention.h"
#include "base/hash.h"
#include "record/layout.h"
#include "support/synthetic.h"

// Objects are numbered from 1, as in a graph, and all have one size. Object 1 holds the statics.
enum {
    WORDS = 64,
    BYTES = WORDS * WALK_WORD_BYTES,
    MOST_OBJECTS = 48,
};

enum class {
    ARRAY,
    PLAIN,
    DELEGATE,
    RESOLVER,
    ALLOCATOR
};

struct object {
    enum class class;
    heap_node references[MOST_OBJECTS]; // 0 ends them
    uint64_t creator, shape;            // of a resolver or an allocator; a shape makes it a target
};

static struct buffer stream, file;
static struct heap_graph graph;

static void put(size_t count, const uint64_t *numbers)
{
    for (size_t i = 0; i < count; i++)
        buffer_append_varint(&stream, numbers[i]);
}

#define PUT(...) put(COUNT_OF(((uint64_t[]){__VA_ARGS__})), (uint64_t[]){__VA_ARGS__})

static void put_class(enum walk_role role, const char *name, const char *field)
{
    PUT(WALK_CLASS, role);
    buffer_append_counted(&stream, span_of(name));
    PUT(1);
    buffer_append_counted(&stream, span_of(field));
    PUT(0);
}

static void put_object(uint64_t node, const struct object *object)
{
    if (node <= 2)
        PUT(WALK_RANGE, node * BYTES, node == 1);
    PUT(WALK_OBJECT + object->class, WORDS);
    for (uint64_t i = 0; object->references[i]; i++)
        PUT(i + 1, walk_signed((object->references[i] - node) * WORDS));
    PUT(0);
    if (object->shape)
        PUT(WALK_TARGET, node * BYTES, object->class == ALLOCATOR, node, object->creator,
            object->shape, node);
}

static void finish_graph(void)
{
    put_class(ROLE_ARRAY, "object[]", "");
    put_class(ROLE_PLAIN, "Shop.Table<A.B, C.D>.Page<E.F>", "<Rows>k__BackingField");
    put_class(ROLE_PLAIN, "System.Func<int>", "_methodBase");
    put_class(ROLE_RESOLVER, "DynamicResolver", "m_method");
    put_class(ROLE_ALLOCATOR, "LoaderAllocator", "m_slots");
    PUT(WALK_STATIC, BYTES + WALK_WORD_BYTES);
    buffer_append_counted(&stream, span_of("Shop.Cache"));
    PUT(WALK_END, WALK_WHOLE, 1, 1, 1, 1);
    assert_int_equal(heap_graph_read(&graph, buffer_span(&stream)), GRAPH_READ);
}

static int clear(UNUSED void **state)
{
    heap_graph_free(&graph);
    graph = (struct heap_graph){0};
    buffer_free(&stream);
    buffer_free(&file);
    return 0;
}

static void make_graph(const struct object *objects, size_t count)
{
    clear(NULL);
    for (size_t i = 0; i < count; i++)
        put_object(i + 1, &objects[i]);
    finish_graph();
}

// Returns how many there are. Their texts last until the next graph is made.
static size_t find_holders(struct record_holder *holders, size_t room)
{
    struct walk_history history = {0};
    assert_true(holdings_encode(&graph, &history, &file));
    walk_history_free(&history);
    struct span rest = {file.data + SEGMENT_HEADER_SIZE, file.size - SEGMENT_HEADER_SIZE};
    size_t count = 0;
    for (struct record record; record_take(&rest, &record) && record.type == RECORD_HOLDER; count++)
        if (count < room)
            holders[count] = record.holder;
    return count;
}

static struct record_holder only_holder(void)
{
    struct record_holder holder = {0};
    assert_int_equal(find_holders(&holder, 1), 1);
    return holder;
}

static void a_cache_has_one_path_and_keeps_what_only_it_reaches(UNUSED void **state)
{
    const struct object objects[] = {
        {ARRAY, {2, 10}, 0, 0},   {PLAIN, {3}, 0, 0},        {ARRAY, {4, 5, 9}, 0, 0},
        {DELEGATE, {6, 8}, 0, 0}, {DELEGATE, {7, 10}, 0, 0}, {RESOLVER, {0}, 7, 1},
        {RESOLVER, {0}, 0, 1},    {PLAIN, {0}, 0, 0},        {PLAIN, {0}, 0, 0},
        {PLAIN, {0}, 0, 0},
    };
    make_graph(objects, COUNT_OF(objects));
    struct record_holder holder = only_holder();
    assert_true(holder.is_static && span_is(holder.root, "Shop.Cache"));
    assert_true(span_is(holder.path, "\11Page.Rows\4Func"));
    assert_int_equal(holder.creator, 7);
    assert_int_equal(holder.count, 1);
    assert_int_equal(holder.earlier, 1);
    assert_int_equal(holder.retained_bytes, 7 * BYTES);
}

static void earlier_methods_join_only_their_own_shape(UNUSED void **state)
{
    const struct object objects[] = {
        {ARRAY, {2}, 0, 0},
        {ARRAY, {3, 4}, 0, 0},
        {RESOLVER, {0}, 7, 1},
        {RESOLVER, {0}, 0, 2},
    };
    struct record_holder holders[2] = {0};
    make_graph(objects, COUNT_OF(objects));
    assert_int_equal(find_holders(holders, 2), 2);
    assert_true(holders[0].creator == 0 && holders[0].earlier == 1 && holders[1].earlier == 0);
}

static void
what_waits_for_its_finalizer_or_only_the_runtime_holds_has_no_holder(UNUSED void **state)
{
    const struct object objects[] = {
        {ARRAY, {0}, 0, 0},    {PLAIN, {3, 4}, 0, 0},  {RESOLVER, {2}, 7, 1},
        {RESOLVER, {0}, 7, 1}, {ALLOCATOR, {6}, 7, 1}, {PLAIN, {5}, 0, 0},
    };
    make_graph(objects, COUNT_OF(objects));
    assert_int_equal(find_holders(NULL, 0), 0);
}

static void a_cycle_that_no_static_reaches_is_its_own_root(UNUSED void **state)
{
    const struct object objects[] = {
        {ARRAY, {0}, 0, 0}, {RESOLVER, {0}, 7, 1}, {ARRAY, {4, 5}, 0, 0},
        {PLAIN, {3}, 0, 0}, {DELEGATE, {2}, 0, 0},
    };
    make_graph(objects, COUNT_OF(objects));
    struct record_holder holder = only_holder();
    assert_true(!holder.is_static && span_starts_with(holder.root, "Shop.Table<"));
}

// Quadratic work, or recursion, would not get through this.
static void a_long_ring_of_links_is_one_holder(UNUSED void **state)
{
    enum {
        LINKS = 200000
    };
    clear(NULL);
    put_object(1, &(struct object){ARRAY, {2}, 0, 0});
    for (heap_node i = 0; i < LINKS; i++) {
        heap_node next = 2 + (i + 1) % LINKS * 2, before = 2 + (i + LINKS - 1) % LINKS * 2;
        put_object(2 + 2 * i, &(struct object){PLAIN, {next, before, 3 + 2 * i}, 0, 0});
        put_object(3 + 2 * i, &(struct object){RESOLVER, {0}, 7, 1});
    }
    finish_graph();
    struct record_holder holder = only_holder();
    assert_int_equal(holder.count, LINKS);
    assert_in_range(holder.retained_bytes, 2ULL * LINKS * BYTES - 1, 2ULL * LINKS * BYTES);
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by MOST_OBJECTS
static uint64_t reached_from(heap_node node, uint64_t seen)
{
    if (seen >> node & 1)
        return seen;
    seen |= UINT64_C(1) << node;
    for (uint32_t edge = graph.first_edge[node]; edge < graph.first_edge[node + 1]; edge++)
        seen = reached_from(graph.edges[edge], seen);
    return seen;
}

static void check_against_removal(const struct reach *reach, const struct dominators *dominators,
                                  heap_node removed)
{
    uint64_t seen = UINT64_C(1) << removed;
    for (size_t i = 0; i < reach->roots.size / sizeof(heap_node); i++)
        seen = reached_from(((const heap_node *)reach->roots.data)[i], seen);
    for (heap_node node = 1; node < graph.count; node++) {
        uint32_t rank = dominators->nearest[dominators->ranks[node]];
        while (rank && dominators->nodes[rank] != removed)
            rank = dominators->nearest[rank];
        assert_int_equal(rank != 0, !(seen >> node & 1));
    }
}

static void an_object_dominates_what_its_removal_cuts_off(UNUSED void **state)
{
    for (uint64_t seed = 1; seed <= 300; seed++) {
        struct object objects[MOST_OBJECTS] = {0};
        uint64_t chance = seed;
        for (size_t i = 0; i < MOST_OBJECTS; i++) {
            objects[i].class = i ? PLAIN : ARRAY;
            for (uint64_t j = (chance = hash_pair(chance, 1)) % (2 + seed % 3); j-- > 0;)
                objects[i].references[j] = 2 + (chance = hash_pair(chance, 2)) % (MOST_OBJECTS - 1);
        }
        make_graph(objects, MOST_OBJECTS);
        struct reach reach = {0};
        struct dominators dominators;
        assert_true(reach_find(&reach, &graph) && dominators_find(&dominators, &graph, &reach));
        for (heap_node removed = 1; removed < graph.count; removed++)
            check_against_removal(&reach, &dominators, removed);
        dominators_free(&dominators);
        reach_free(&reach);
    }
}

static void a_stream_that_is_cut_anywhere_is_malformed(UNUSED void **state)
{
    const struct object objects[] = {
        {ARRAY, {2}, 0, 0}, {DELEGATE, {3}, 0, 0}, {RESOLVER, {0}, 7, 1}};
    make_graph(objects, COUNT_OF(objects));
    for (size_t size = 0; size < stream.size; size++) {
        struct heap_graph cut = {0};
        assert_int_equal(heap_graph_read(&cut, (struct span){stream.data, size}), GRAPH_MALFORMED);
        heap_graph_free(&cut);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cache_has_one_path_and_keeps_what_only_it_reaches),
        cmocka_unit_test(earlier_methods_join_only_their_own_shape),
        cmocka_unit_test(what_waits_for_its_finalizer_or_only_the_runtime_holds_has_no_holder),
        cmocka_unit_test(a_cycle_that_no_static_reaches_is_its_own_root),
        cmocka_unit_test(a_long_ring_of_links_is_one_holder),
        cmocka_unit_test(an_object_dominates_what_its_removal_cuts_off),
        cmocka_unit_test(a_stream_that_is_cut_anywhere_is_malformed),
    };
    return cmocka_run_group_tests(tests, NULL, clear);
}
