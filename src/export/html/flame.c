#include "export/html/flame.h"

#include "view/common_json.h"
#include "view/emit.h"

#include <stdlib.h>

enum {
    MOST_ROWS = 5000,
    FLAME_STACK_BYTES = HTML_STACK_BYTES / 2
};

struct creator {
    uint64_t stack;
    size_t group;
    struct cost cost;
    double share; // the sum of its shares of the process's count, time and bytes
};

bool flame_open(struct flame *flame, struct page *page)
{
    *flame = (struct flame){
        .page = page,
        .rows = json_array(),
        .folded = calloc(page->site_count + GROUPS_BESIDE_SITES, sizeof(struct cost)),
    };
    return flame->folded != NULL;
}

void flame_close(struct flame *flame)
{
    json_decref(flame->rows);
    map_free_with_values(&flame->stacks);
    free(flame->folded);
}

static enum reduction take(void *state, const struct event *event)
{
    struct flame *flame = state;
    const struct record_compilation *compiled = &event->record->compilation;
    size_t group = page_group(flame->page, event);
    if (group == flame->page->site_count + GROUP_ORDINARY)
        return REDUCE_MORE;
    // The key is the id plus one, since 0 is no key. The largest id would wrap to 0. Only damage
    // can give it, so it counts as an unknown creator.
    uint64_t key = compiled->creator == UINT64_MAX ? 1 : compiled->creator + 1;
    struct map_slot *slot = map_insert(&flame->stacks, key);
    if (slot && !slot->pointer)
        slot->pointer = calloc(1, sizeof(struct creator));
    struct creator *creator = slot ? slot->pointer : NULL;
    if (!creator)
        return REDUCE_OUT_OF_MEMORY;
    creator->stack = compiled->creator;
    creator->group = group;
    cost_add(&creator->cost, cost_of(compiled));
    return REDUCE_MORE;
}

static double share_of(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

static int largest_first(const void *left, const void *right)
{
    const struct creator *a = left, *b = right;
    return (a->share < b->share) - (a->share > b->share);
}

static void add_row(struct flame *flame, json_t *stack, size_t group, struct cost cost)
{
    json_t *object = cost_add_json(json_object(), cost);
    emit_field(object, "stack", stack);
    emit_field(object, "group", emit_number(group));
    emit_item(flame->rows, object);
}

static enum reduction end_process(void *state, const struct event *event)
{
    struct flame *flame = state;
    struct creator *creators = calloc(flame->stacks.count + 1, sizeof *creators);
    if (!creators)
        return REDUCE_OUT_OF_MEMORY;
    size_t count = 0;
    struct cost sum = {0};
    for (struct map_slot *slot = NULL; (slot = map_next(&flame->stacks, slot)); count++) {
        creators[count] = *(struct creator *)slot->pointer;
        cost_add(&sum, creators[count].cost);
    }
    for (struct creator *each = creators; each < creators + count; each++)
        each->share = share_of(each->cost.compilations, sum.compilations) +
                      share_of(each->cost.jit_ns, sum.jit_ns) +
                      share_of(each->cost.code_bytes, sum.code_bytes);
    qsort(creators, count, sizeof *creators, largest_first);
    for (const struct creator *each = creators; each < creators + count; each++) {
        json_t *stack = json_array_size(flame->rows) < MOST_ROWS
                            ? page_stack(flame->page, event, each->stack, FLAME_STACK_BYTES)
                            : json_false();
        if (json_is_false(stack))
            cost_add(&flame->folded[each->group], each->cost);
        else
            add_row(flame, stack, each->group, each->cost);
    }
    free(creators);
    map_free_with_values(&flame->stacks);
    return REDUCE_MORE;
}

struct reducer flame_reducer(struct flame *flame)
{
    return (struct reducer){flame, RECORDS_OF(RECORD_COMPILATION), take, end_process};
}

json_t *flame_json(struct flame *flame)
{
    for (size_t group = 0; group < flame->page->site_count + GROUPS_BESIDE_SITES; group++)
        if (flame->folded[group].compilations)
            add_row(flame, json_false(), group, flame->folded[group]);
    return json_incref(flame->rows);
}
