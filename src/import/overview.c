#include "import/overview.h"

#include "base/reader.h"
#include "record/frames.h"
#include "record/records.h"

#include <stdlib.h>

enum {
    ASSEMBLY_IS_COLLECTIBLE = 0x8,
    RUNTIME_FIELDS_BEFORE_VERSION = 6,
    MOST_OVERLAPS = 64, // of code at one address, which is reused after an assembly unloads
};

static struct code_range *ranges_of(const struct overview *overview)
{
    return (struct code_range *)overview->ranges.data;
}

static size_t range_count(const struct overview *overview)
{
    return overview->ranges.size / sizeof(struct code_range);
}

static bool take_method(struct overview *overview, const struct nettrace_event *event,
                        bool is_listed)
{
    struct method_event method;
    if (!event_parse_method(event->payload, &method) || method.is_dynamic)
        return true;
    const struct code_range range = {
        .start = method.address,
        .size = method.code_bytes,
        .ticks = is_listed ? 0 : event->ticks,
        .method = method.method,
        .module = method.module,
        .token = method.token,
        .is_later_tier = method.tier == TIER_1 || method.tier == TIER_1_OSR ||
                         method.tier == TIER_1_INSTRUMENTED,
        .name = arena_copy(&overview->arena, event_method_name(&overview->text, &method)),
        .il_map = is_listed && overview->listed_map.method == method.method
                      ? overview->listed_map.il_map
                      : (struct span){0}};
    if (is_listed)
        overview->listed_map.method = 0;
    struct map_slot *newest = map_insert(&overview->newest_range, method.method);
    if (newest)
        newest->number = range_count(overview);
    buffer_append(&overview->ranges, &range, sizeof range);
    return newest && range.name.data && !overview->text.failed && !overview->ranges.failed;
}

static bool take_il_map(struct overview *overview, struct reader payload, bool is_listed)
{
    uint64_t method = reader_u64(&payload);
    (void)reader_take(&payload, sizeof(uint64_t) + 1); // the version, and hot or cold
    struct span map = reader_take(&payload, 2 * sizeof(uint32_t) * reader_u16(&payload));
    const struct map_slot *newest = map_find(&overview->newest_range, method);
    if (!map.size || (!is_listed && !newest))
        return true;
    struct code_range *range =
        is_listed ? &overview->listed_map : &ranges_of(overview)[newest->number];
    range->method = method;
    range->il_map = arena_copy(&overview->arena, map);
    return range->il_map.data != NULL;
}

static bool take_module_load(struct overview *overview, struct span payload)
{
    static const char core[] = "System.Private.CoreLib";
    struct module_event module;
    if (!event_parse_module(payload, &module))
        return true;
    struct span path = event_text(&overview->text, module.path);
    overview->has_launch |= path.size && memmem(path.data, path.size, core, strlen(core));
    return map_insert(&overview->loaded_modules, module.module) != NULL;
}

static bool take_assembly(struct overview *overview, struct reader payload)
{
    uint64_t assembly = reader_u64(&payload);
    (void)reader_take(&payload, 2 * sizeof(uint64_t)); // its domain, and its binding
    return !(reader_u32(&payload) & ASSEMBLY_IS_COLLECTIBLE) || !assembly ||
           map_insert(&overview->collectible, assembly);
}

static void take_runtime(struct overview *overview, struct reader payload)
{
    (void)reader_take(&payload, RUNTIME_FIELDS_BEFORE_VERSION * sizeof(uint16_t));
    unsigned major = reader_u16(&payload), minor = reader_u16(&payload);
    buffer_clear(&overview->runtime);
    buffer_printf(&overview->runtime, "%u.%u", major, minor);
}

static void take_process(struct overview *overview, struct reader payload)
{
    (void)event_text(&overview->command, nettrace_take_text(&payload));
    (void)nettrace_take_text(&payload); // the operating system
    (void)event_text(&overview->processor, nettrace_take_text(&payload));
}

bool overview_take(void *context, const struct nettrace_event *event)
{
    struct overview *overview = context;
    if (!overview->pid && !overview->has_chosen) {
        overview->pid = event->pid;
        overview->has_chosen = true;
    }
    if (event->pid != overview->pid) {
        overview->other_pid = overview->has_chosen ? event->pid : 0;
        return true;
    }
    enum event_kind kind = event_kind_of(event);
    overview->counts[kind]++;
    if (event->ticks > overview->last_ticks)
        overview->last_ticks = event->ticks;
    struct reader payload = reader_of(event->payload);
    switch (kind) {
    case EVENT_JIT_START:
        overview->has_stacks |= event->stack.size > 0;
        return true;
    case EVENT_METHOD_LOAD:
    case EVENT_LISTED_METHOD:
        return take_method(overview, event, kind == EVENT_LISTED_METHOD);
    case EVENT_IL_MAP:
    case EVENT_LISTED_IL_MAP:
        return take_il_map(overview, payload, kind == EVENT_LISTED_IL_MAP);
    case EVENT_MODULE_LOAD:
        return take_module_load(overview, event->payload);
    case EVENT_LISTED_MODULE:
        buffer_append_counted(&overview->modules, event->payload);
        return !overview->modules.failed;
    case EVENT_ASSEMBLY:
        return take_assembly(overview, payload);
    case EVENT_RUNTIME:
        take_runtime(overview, payload);
        return !overview->runtime.failed;
    case EVENT_PROCESS:
        take_process(overview, payload);
        return !overview->command.failed && !overview->processor.failed;
    default:
        return true;
    }
}

static int by_start(const void *left, const void *right)
{
    const struct code_range *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->ticks > b->ticks) - (a->ticks < b->ticks);
}

void overview_finish(struct overview *overview)
{
    struct code_range *ranges = ranges_of(overview);
    size_t count = range_count(overview);
    if (count)
        qsort(ranges, count, sizeof *ranges, by_start);
    // The rundown repeats what was compiled during the trace, and may alone have its map.
    for (size_t i = 1; i < count; i++)
        if (!ranges[i].il_map.size && ranges[i].start == ranges[i - 1].start &&
            ranges[i].method == ranges[i - 1].method && ranges[i].size == ranges[i - 1].size)
            ranges[i].il_map = ranges[i - 1].il_map;
}

void overview_free(struct overview *overview)
{
    struct buffer *buffers[] = {&overview->runtime, &overview->command, &overview->processor,
                                &overview->ranges,  &overview->modules, &overview->text};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    map_free(&overview->loaded_modules);
    map_free(&overview->collectible);
    map_free(&overview->newest_range);
    arena_free(&overview->arena);
}

const struct code_range *overview_code_at(const struct overview *overview, uint64_t address,
                                          uint64_t ticks)
{
    const struct code_range *ranges = ranges_of(overview), *found = NULL;
    size_t low = 0, high = range_count(overview);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ranges[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t back = 1; back <= low && back <= MOST_OVERLAPS; back++) {
        const struct code_range *range = &ranges[low - back];
        if (address - range->start < range->size && range->ticks <= ticks &&
            (!found || range->ticks > found->ticks))
            found = range;
    }
    return found;
}

uint32_t code_range_il_offset(const struct code_range *range, uint64_t address)
{
    struct reader il = reader_of(range->il_map), native = il;
    reader_seek(&native, il.size / 2);
    uint32_t found = IL_OFFSET_UNKNOWN, nearest = 0;
    while (reader_left(&native)) {
        uint32_t il_offset = reader_u32(&il), native_offset = reader_u32(&native);
        // Negative offsets stand for prologs, epilogs and code without a place.
        if (il_offset <= INT32_MAX && native_offset < address - range->start &&
            native_offset >= nearest) {
            found = il_offset;
            nearest = native_offset;
        }
    }
    return found;
}
