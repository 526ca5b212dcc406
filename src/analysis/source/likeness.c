#include "analysis/source/likeness.h"

#include "metadata/signature.h"

enum {
    MOST_METHODS_COMPARED = 4096,
    DEEPEST_TRACE = 2,         // in calls; deeper within the libraries nearly anything is possible
    SIMPLEST_CONSTRUCTOR = 24, // in bytes of IL
};

// What the machine code shows of a call. Each outranks those before it.
enum trace {
    TRACE_NOT_NEEDED, // the method may have been inlined whole
    TRACE_MISSING,
    TRACE_FOUND,
};

struct comparison {
    const struct call_search *search;
    struct map positions; // of the first mention of each method and type, plus 1
    struct map called;    // a set of the methods that the code calls
    struct map queued;    // a set of the methods in `queue`
    struct buffer queue; // struct graph_method *: the program's, and those on the way to the callee
    bool has_types;      // the agent can recognise them on this runtime
    struct likeness likeness;
};

void mention_set_add(struct mention_set *set, const struct mention_set *more)
{
    for (size_t i = 0; i < COUNT_OF(set->bits); i++)
        set->bits[i] |= more->bits[i];
}

int mention_set_count_beyond(const struct mention_set *set, const struct mention_set *others)
{
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(set->bits); i++)
        count += __builtin_popcountll(set->bits[i] & ~others->bits[i]);
    return count;
}

bool mentions_call(struct span mentions, const struct graph_method *method)
{
    return mentions_count(mentions, method_mention(method, MENTION_CALL)) ||
           mentions_count(mentions, method_mention(method, MENTION_THIS_CALL));
}

bool mentions_type_of(struct span mentions, const struct graph_method *method)
{
    return !method->is_static && mentions_count(mentions, method_mention(method, MENTION_TYPE));
}

static uint64_t key_of(struct mention mention)
{
    return hash_pair(mention.assembly, mention.token);
}

static void explain(struct comparison *comparison, struct mention mention, bool is_near)
{
    const struct map_slot *slot = map_find(&comparison->positions, key_of(mention));
    if (!slot)
        return;
    size_t position = slot->number - 1;
    uint64_t bit = UINT64_C(1) << position % 64;
    comparison->likeness.possible.bits[position / 64] |= bit;
    comparison->likeness.near.bits[position / 64] |= is_near ? bit : 0;
}

static bool is_called(const struct comparison *comparison, const struct graph_method *method)
{
    return map_find(&comparison->called, key_of(method_mention(method, MENTION_CALL)));
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_TRACE
static enum trace trace_of(const struct comparison *comparison, const struct graph_call *call,
                           int depth)
{
    struct graph_method *target = call->target;
    if (!target || call->kind == CALL_ADDRESS)
        return TRACE_NOT_NEEDED;
    if (is_called(comparison, target))
        return TRACE_FOUND;
    if (call->kind == CALL_VIRTUAL || !target->il_bytes)
        return TRACE_NOT_NEEDED;
    // The JIT often drops the call to a method that only throws.
    if (!call_search_may_inline(comparison->search->graph, target, false))
        return target->is_read && !target->returns ? TRACE_NOT_NEEDED : TRACE_MISSING;
    enum trace strongest = TRACE_NOT_NEEDED;
    for (size_t i = 0; depth < DEEPEST_TRACE && i < target->call_count; i++) {
        enum trace trace = trace_of(comparison, &target->calls[i], depth + 1);
        strongest = trace > strongest ? trace : strongest;
    }
    return strongest;
}

// The code that makes an object holds its type, unless the JIT has optimised a simple object away.
static bool lacks_new_type(const struct comparison *comparison, const struct graph_call *call)
{
    const struct graph_method *constructor = call->target;
    const struct tables *tables = &constructor->assembly->image.tables;
    uint32_t base = tables_reference(tables, constructor->type, COLUMN_TYPE_DEF_EXTENDS);
    return call->kind == CALL_NEW && comparison->has_types && !constructor->assembly->is_mine &&
           constructor->il_bytes > SIMPLEST_CONSTRUCTOR && token_table(base) != TABLE_TYPE_SPEC &&
           !span_is(tables_string(tables, base, COLUMN_TYPE_NAME), "ValueType") &&
           !map_find(&comparison->positions, key_of(method_mention(constructor, MENTION_TYPE)));
}

static void enqueue(struct comparison *comparison, const struct graph_method *method)
{
    uint64_t key = (uintptr_t)method;
    if (comparison->queued.count < MOST_METHODS_COMPARED && !map_find(&comparison->queued, key) &&
        map_insert(&comparison->queued, key))
        buffer_append(&comparison->queue, (const void *)&method, sizeof(void *));
}

static void compare(struct comparison *comparison, const struct graph_method *method)
{
    const struct call_search *search = comparison->search;
    bool is_mine = method->assembly->is_mine;
    for (size_t i = 0; i < method->call_count; i++) {
        const struct graph_call *call = &method->calls[i];
        struct graph_method *target = call->target;
        if (!target)
            continue;
        explain(comparison, method_mention(target, MENTION_CALL), is_mine);
        explain(comparison, method_mention(target, MENTION_TYPE),
                is_mine && call->kind == CALL_NEW);
        bool is_on_the_way =
            call_search_distance(search, target) < call_search_distance(search, method);
        if (call->kind != CALL_ADDRESS && (is_on_the_way || target->assembly->is_mine) &&
            !(is_mine && is_called(comparison, target)) &&
            call_search_may_inline(search->graph, target, true))
            enqueue(comparison, target);
        else if (is_mine)
            comparison->likeness.missing +=
                trace_of(comparison, call, 0) == TRACE_MISSING || lacks_new_type(comparison, call);
    }
}

// The type to which an object is cast for the next parameter. It is not found for the rarer kinds.
static struct type_ref next_cast(struct assembly_files *files, struct assembly *assembly,
                                 struct reader parameters)
{
    static const char *const simple[] = {
        [ELEMENT_BOOLEAN] = "Boolean", [ELEMENT_I4] = "Int32",      [ELEMENT_I8] = "Int64",
        [ELEMENT_R8] = "Double",       [ELEMENT_STRING] = "String",
    };
    enum element_type element = signature_read_element(&parameters);
    if (element == ELEMENT_CLASS || element == ELEMENT_VALUETYPE)
        return assembly_find_type(files, assembly, signature_read_token(&parameters));
    bool is_simple = (size_t)element < COUNT_OF(simple) && simple[element];
    return is_simple ? assembly_find_core_type(files, simple[element]) : (struct type_ref){0};
}

static void compare_casts(struct comparison *comparison, const struct graph_method *method)
{
    struct reader blob = reader_of(
        tables_blob(&method->assembly->image.tables, method->token, COLUMN_METHOD_DEF_SIGNATURE));
    struct method_signature signature;
    if (!signature_read_method(&blob, &signature))
        return;
    for (uint32_t i = 0; i < signature.parameter_count && signature_skip_type(&blob); i++) {
        struct type_ref type = next_cast(&comparison->search->graph->files, method->assembly, blob);
        if (!type.assembly)
            continue;
        struct mention cast = {MENTION_TYPE, type.assembly->mention, type.token};
        explain(comparison, cast, false);
        comparison->likeness.missing += !map_find(&comparison->positions, key_of(cast));
    }
}

struct likeness likeness_of(const struct call_search *search, struct graph_method *method)
{
    struct comparison comparison = {.search = search};
    struct span mentions = search->goal.mentions;
    struct reader reader = reader_of(mentions);
    for (struct mention mention; mention_next(&reader, &mention);) {
        struct map_slot *slot = map_insert(&comparison.positions, key_of(mention));
        if (slot && !slot->number)
            slot->number = reader.offset / MENTION_BYTES;
        comparison.has_types |= mention.kind == MENTION_TYPE;
        if (mention.kind == MENTION_CALL || mention.kind == MENTION_THIS_CALL)
            (void)map_insert(&comparison.called, key_of(mention));
    }
    if (!method->is_static)
        explain(&comparison, method_mention(method, MENTION_TYPE), true);
    if (search->goal.casts_arguments && comparison.has_types)
        compare_casts(&comparison, method);
    enqueue(&comparison, method);
    for (size_t i = 0; !comparison.queue.failed && i < comparison.queue.size / sizeof(void *); i++)
        compare(&comparison, ((const struct graph_method *const *)comparison.queue.data)[i]);
    map_free(&comparison.positions);
    map_free(&comparison.called);
    map_free(&comparison.queued);
    buffer_free(&comparison.queue);
    return comparison.likeness;
}
