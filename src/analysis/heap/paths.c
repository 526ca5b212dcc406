#include "analysis/heap/paths.h"

#include "base/hash.h"

enum {
    MOST_STEPS = 48
};

// Without its namespace, its outer types and its type arguments.
static struct span short_name(struct span name)
{
    size_t start = 0, end = name.size, nesting = 0;
    for (size_t i = 0; i < name.size; i++) {
        uint8_t letter = name.data[i];
        // The compiler's own names start with a bracket.
        if (letter == '<' && !nesting && i > start && end == name.size)
            end = i;
        nesting += letter == '<';
        nesting -= letter == '>' && nesting;
        if (letter == '.' && !nesting) {
            start = i + 1;
            end = name.size;
        }
    }
    return start < end ? (struct span){name.data + start, end - start} : name;
}

// A property's field is called "<Name>k__BackingField".
static struct span plain_field(struct span name)
{
    const uint8_t *end = span_starts_with(name, "<") ? memchr(name.data, '>', name.size) : NULL;
    return end && end > name.data + 1 ? (struct span){name.data + 1, (size_t)(end - name.data) - 1}
                                      : name;
}

static const struct heap_path *intern(struct heap_paths *paths, struct heap_path wanted)
{
    wanted.hash = hash_key(wanted.field, hash_key(wanted.type, wanted.before ? wanted.before->hash
                                                                             : wanted.is_static));
    struct heap_path *path = map_get(&paths->by_hash, wanted.hash);
    if (path)
        return path;
    path = arena_allocate(&paths->arena, sizeof *path);
    if (!path || !map_put(&paths->by_hash, wanted.hash, path))
        return NULL;
    *path = wanted;
    return path;
}

static bool list_static_names(struct heap_paths *paths)
{
    struct graph_slot *slots = (struct graph_slot *)paths->graph->slots.data;
    for (size_t i = paths->graph->slots.size / sizeof *slots; i-- > 0;)
        if (slots[i].name.size && !map_put(&paths->static_names, slots[i].value, &slots[i]))
            return false;
    return true;
}

static struct span static_name(struct heap_paths *paths, struct span name)
{
    const uint8_t *dot = memrchr(name.data, '.', name.size);
    size_t owner = dot ? (size_t)(dot - name.data) + 1 : 0;
    struct buffer text = {0};
    buffer_append(&text, name.data, owner);
    buffer_append_span(&text, plain_field((struct span){name.data + owner, name.size - owner}));
    struct span kept = text.failed ? name : arena_copy(&paths->arena, buffer_span(&text));
    buffer_free(&text);
    return kept.data ? kept : name;
}

static const struct heap_path *start_at(struct heap_paths *paths, heap_node root)
{
    const struct graph_slot *slot = map_get(&paths->static_names, root);
    struct span name =
        slot ? static_name(paths, slot->name) : heap_graph_class(paths->graph, root)->name;
    return intern(paths, (struct heap_path){.is_static = slot != NULL, .type = name});
}

static struct span field_between(const struct heap_graph *graph, heap_node from, heap_node to)
{
    for (uint32_t edge = graph->first_edge[from]; edge < graph->first_edge[from + 1]; edge++)
        if (graph->edges[edge] == to)
            return plain_field(
                graph_class_field(heap_graph_class(graph, from), graph->offsets[edge]));
    return (struct span){0};
}

static const struct heap_path *extend(struct heap_paths *paths, const struct heap_path *path,
                                      heap_node from, heap_node to)
{
    const struct heap_graph *graph = paths->graph;
    const struct graph_class *class = heap_graph_class(graph, from);
    // A link of a list or a tree leads to its own kind.
    if (class->role == ROLE_ARRAY || class == heap_graph_class(graph, to))
        return path;
    struct heap_path step = {path,
                             0,
                             path->length + 1,
                             false,
                             class,
                             short_name(class->name),
                             field_between(graph, from, to)};
    for (const struct heap_path *earlier = path; earlier->before; earlier = earlier->before)
        if (earlier->class == class && span_equals(earlier->field, step.field))
            return earlier;
    return path->length < MOST_STEPS ? intern(paths, step) : path;
}

const struct heap_path *heap_path_to(struct heap_paths *paths, heap_node node)
{
    const heap_node *parents = paths->reach->parent;
    if (!paths->by_node.count && !list_static_names(paths))
        return NULL;
    buffer_clear(&paths->stack);
    for (; node && !map_find(&paths->by_node, node); node = parents[node])
        buffer_append(&paths->stack, &node, sizeof node);
    const struct heap_path *path = map_get(&paths->by_node, node);
    for (size_t i = paths->stack.size / sizeof node; !paths->stack.failed && i-- > 0;) {
        node = ((const heap_node *)paths->stack.data)[i];
        path = path ? extend(paths, path, parents[node], node) : start_at(paths, node);
        if (!path || !map_put(&paths->by_node, node, (void *)path))
            return NULL;
    }
    return paths->stack.failed ? NULL : path;
}

void heap_paths_free(struct heap_paths *paths)
{
    map_free(&paths->by_node);
    map_free(&paths->by_hash);
    map_free(&paths->static_names);
    buffer_free(&paths->stack);
    arena_free(&paths->arena);
}

// The runtime gives these names to a delegate's reference to its dynamic method.
static bool is_of_delegate(const struct heap_path *step)
{
    return step->before &&
           (span_is(step->field, "_methodBase") || span_is(step->field, "_helperObject"));
}

const struct heap_path *heap_path_append(const struct heap_path *path, struct buffer *out)
{
    if (path->before && is_of_delegate(path->before) && span_is(path->type, "DynamicMethod"))
        path = path->before;
    const struct heap_path *steps[MOST_STEPS];
    size_t count = 0;
    for (; path->before; path = path->before)
        steps[count++] = path;
    while (count--) {
        struct span field = count ? steps[count]->field : (struct span){0};
        buffer_append_varint(out, steps[count]->type.size + (field.size ? field.size + 1 : 0));
        buffer_append_span(out, steps[count]->type);
        buffer_append_text(out, field.size ? "." : "");
        buffer_append_span(out, field);
    }
    return path;
}
