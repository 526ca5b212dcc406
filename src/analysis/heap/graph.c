#include "analysis/heap/graph.h"

#include "base/reader.h"

#include <stdlib.h>

// The stream is read three times: to count, to number the objects, and to resolve their references.
enum pass {
    PASS_COUNT,
    PASS_OBJECTS,
    PASS_REFERENCES
};

struct reading {
    struct heap_graph *graph;
    struct reader in;
    enum pass pass;
    uint64_t *addresses; // in words, by node
    uint64_t next;       // the address of the next object, in words
    bool is_pinned;
    size_t nodes, edges; // so far in this pass
    uint64_t classes_used;
};

// Most references lead to a neighbour, so the search widens from `near`.
static heap_node find_node(const struct reading *reading, uint64_t address, size_t near)
{
    const uint64_t *addresses = reading->addresses;
    size_t count = reading->graph->count;
    size_t low = near, high = near + 1;
    for (size_t step = 1; low && addresses[low] > address; step *= 4) {
        high = low;
        low = low > step ? low - step : 0;
    }
    for (size_t step = 1; high < count && addresses[high] <= address; step *= 4) {
        low = high;
        high = count - high > step ? high + step : count;
    }
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(addresses[middle] <= address ? &low : &high) = middle;
    }
    return addresses[low] == address ? (heap_node)low : 0;
}

// A reference that leads outside the heap is to a constant, which holds nothing.
static void add_reference(struct reading *reading, uint64_t offset, uint64_t distance)
{
    struct heap_graph *graph = reading->graph;
    heap_node from = (heap_node)reading->nodes;
    heap_node to = find_node(reading, reading->next + walk_difference(distance), from);
    if (!to)
        return;
    if (reading->is_pinned && heap_graph_class(graph, from)->role == ROLE_ARRAY) {
        struct graph_slot slot = {(reading->next + offset) * WALK_WORD_BYTES, to, {0}};
        buffer_append(&graph->slots, &slot, sizeof slot);
        return;
    }
    graph->edges[reading->edges] = to;
    graph->offsets[reading->edges++] = (uint16_t)(offset < WALK_NO_SLOT ? offset : WALK_NO_SLOT);
}

static uint64_t read_size(struct reading *reading)
{
    uint64_t words = reader_varint(&reading->in);
    reading->in.failed |=
        !words || words > UINT32_MAX || reading->next + words > UINT64_MAX / WALK_WORD_BYTES;
    return words;
}

static void read_object(struct reading *reading, uint64_t class)
{
    struct heap_graph *graph = reading->graph;
    uint64_t words = read_size(reading);
    if (class >= reading->classes_used)
        reading->classes_used = class + 1;
    if (reading->pass == PASS_OBJECTS) {
        reading->addresses[reading->nodes] = reading->next;
        graph->words[reading->nodes] = (uint32_t)words;
        graph->class_numbers[reading->nodes] = (uint32_t) class;
    }
    for (uint64_t offset = 0; (offset = reader_varint(&reading->in));) {
        uint64_t distance = reader_varint(&reading->in);
        if (reading->pass == PASS_REFERENCES)
            add_reference(reading, offset, distance);
        else
            reading->edges++;
    }
    reading->next += words;
    reading->nodes++;
    if (reading->pass == PASS_REFERENCES)
        graph->first_edge[reading->nodes] = (uint32_t)reading->edges;
}

static void read_range(struct reading *reading)
{
    uint64_t start = reader_varint(&reading->in) / WALK_WORD_BYTES;
    reading->in.failed |= start < reading->next;
    reading->next = start;
    reading->is_pinned = reader_varint(&reading->in);
}

static void read_target(struct reading *reading)
{
    struct graph_target target = {0};
    struct walk_target *facts = &target.facts;
    uint64_t *const fields[] = {&facts->address, &facts->is_module, &facts->id,
                                &facts->creator, &facts->shape,     &facts->body};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        *fields[i] = reader_varint(&reading->in);
    facts->is_module = facts->is_module != 0;
    if (reading->pass == PASS_REFERENCES &&
        (target.node = find_node(reading, facts->address / WALK_WORD_BYTES, reading->nodes - 1)))
        buffer_append(&reading->graph->targets, &target, sizeof target);
}

static void read_class(struct reading *reading)
{
    struct reader *in = &reading->in;
    uint64_t role = reader_varint(in);
    struct graph_class class = {
        role <= ROLE_ALLOCATOR ? (enum walk_role)role : ROLE_PLAIN, reader_counted(in), {0}};
    size_t start = in->offset;
    while (reader_varint(in))
        (void)reader_counted(in);
    class.fields = (struct span){in->data + start, in->offset - start};
    struct buffer *classes = &reading->graph->classes;
    if (reading->pass == PASS_COUNT)
        buffer_append(classes, &class, sizeof class);
    in->failed |= classes->size / sizeof class > WALK_MOST_CLASSES;
}

static int by_address(const void *address, const void *slot)
{
    uint64_t a = *(const uint64_t *)address;
    uint64_t b = ((const struct graph_slot *)slot)->address;
    return (a > b) - (a < b);
}

// The statics come after all objects, and an array's slots come in order.
static void read_static(struct reading *reading)
{
    uint64_t address = reader_varint(&reading->in);
    struct span name = reader_counted(&reading->in);
    struct buffer *slots = &reading->graph->slots;
    struct graph_slot *slot =
        slots->size
            ? bsearch(&address, slots->data, slots->size / sizeof *slot, sizeof *slot, by_address)
            : NULL;
    if (slot)
        slot->name = name;
}

static void read_end(struct reading *reading)
{
    struct walk_end *end = &reading->graph->end;
    uint64_t *const fields[] = {&end->outcome, &end->time_ns, &end->epoch, &end->heap_bytes,
                                &end->pause_ns};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        *fields[i] = reader_varint(&reading->in);
}

// False if the stream is malformed.
static bool read_pass(struct reading *reading, struct span stream, enum pass pass)
{
    *reading = (struct reading){reading->graph,     reader_of(stream), pass,
                                reading->addresses, .next = 1,         .nodes = 1};
    while (reader_left(&reading->in)) {
        uint64_t tag = reader_varint(&reading->in);
        if (tag >= WALK_OBJECT)
            read_object(reading, tag - WALK_OBJECT);
        else if (tag == WALK_RANGE)
            read_range(reading);
        else if (tag == WALK_GAP)
            reading->next += read_size(reading);
        else if (tag == WALK_TARGET)
            read_target(reading);
        else if (tag == WALK_CLASS)
            read_class(reading);
        else if (tag == WALK_STATIC)
            read_static(reading);
        else {
            read_end(reading);
            return !reading->in.failed;
        }
    }
    return false;
}

enum graph_reading heap_graph_read(struct heap_graph *graph, struct span stream)
{
    struct reading reading = {.graph = graph};
    if (!read_pass(&reading, stream, PASS_COUNT))
        return GRAPH_MALFORMED;
    if (graph->end.outcome != WALK_WHOLE)
        return GRAPH_READ;
    if (graph->classes.failed || reading.nodes >= UINT32_MAX || reading.edges >= UINT32_MAX)
        return GRAPH_OUT_OF_MEMORY;
    if (reading.classes_used > graph->classes.size / sizeof(struct graph_class))
        return GRAPH_MALFORMED;
    graph->count = reading.nodes;
    reading.addresses = calloc(graph->count, sizeof *reading.addresses);
    graph->words = calloc(graph->count, sizeof *graph->words);
    graph->class_numbers = calloc(graph->count, sizeof *graph->class_numbers);
    graph->first_edge = calloc(graph->count + 1, sizeof *graph->first_edge);
    graph->edges = calloc(reading.edges + 1, sizeof *graph->edges);
    graph->offsets = calloc(reading.edges + 1, sizeof *graph->offsets);
    bool is_read = reading.addresses && graph->words && graph->class_numbers && graph->first_edge &&
                   graph->edges && graph->offsets && read_pass(&reading, stream, PASS_OBJECTS) &&
                   read_pass(&reading, stream, PASS_REFERENCES) && !graph->targets.failed &&
                   !graph->slots.failed;
    free(reading.addresses);
    return is_read ? GRAPH_READ : GRAPH_OUT_OF_MEMORY;
}

void heap_graph_free(struct heap_graph *graph)
{
    free(graph->words);
    free(graph->class_numbers);
    free(graph->first_edge);
    free(graph->edges);
    free(graph->offsets);
    buffer_free(&graph->classes);
    buffer_free(&graph->targets);
    buffer_free(&graph->slots);
}

struct span graph_class_field(const struct graph_class *class, uint64_t offset)
{
    // The slot may lie inside a struct, which starts before it.
    struct span nearest = {0};
    uint64_t nearest_offset = 0;
    struct reader fields = reader_of(class->fields);
    for (uint64_t start = 0; offset != WALK_NO_SLOT && (start = reader_varint(&fields));) {
        struct span name = reader_counted(&fields);
        if (start <= offset && start > nearest_offset) {
            nearest = name;
            nearest_offset = start;
        }
    }
    return nearest;
}
