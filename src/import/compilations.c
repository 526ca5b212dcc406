#include "import/compilations.h"

#include "clr/internals.h"
#include "diagnostics/rundown_signature.h"

#include <stdlib.h>

enum {
    MOST_NESTED = 64
};

struct open_compilation {
    struct open_compilation *outer;
    size_t depth;
    uint64_t method;
    bool has_stack;
    struct record_compilation row;
    size_t size;
    uint8_t payload[]; // of its start, for the names of one that never ends
};

static void write_row(struct imported_compilations *all, struct record_compilation *row,
                      const struct method_event *method)
{
    struct buffer *out = all->definitions->out;
    row->name = event_method_name(&all->name, method);
    buffer_clear(&all->signature);
    rundown_translate_signature(event_text(&all->raw_signature, method->signature),
                                &all->signature);
    row->signature = buffer_span(&all->signature);
    row->kind = !method->is_dynamic                               ? KIND_METHOD
                : span_starts_with(row->name, CLR_IL_STUB_PREFIX) ? KIND_STUB
                                                                  : KIND_DYNAMIC;
    row->token = method->is_dynamic ? 0 : method->token;
    struct imported_module *module = map_get(&all->definitions->modules, method->module);
    row->image = module ? module->unload.image : 0;
    if (method->is_dynamic) {
        row->creator = row->jit_stack;
        row->flags |= COMPILED_CREATOR_IS_FIRST_USE;
    } else if (module) {
        row->creator = module->unload.creator;
    }
    if (module && module->is_collectible && row->kind != KIND_DYNAMIC) {
        row->collectible_module = module->unload.id;
        *(method->is_dynamic ? &module->unload.stub_bytes : &module->unload.method_bytes) +=
            row->code_bytes;
    }
    out->failed |= all->name.failed || all->raw_signature.failed || all->signature.failed;
    record_encode(&(struct record){.type = RECORD_COMPILATION, .compilation = *row}, out);
}

// No event tells of a failure, so a compilation that failed looks like one that never ended.
static struct open_compilation *abandon(struct imported_compilations *all,
                                        struct open_compilation *open)
{
    struct open_compilation *outer = open->outer;
    struct method_event method;
    (void)event_parse_start((struct span){open->payload, open->size}, &method);
    open->row.status = STATUS_UNFINISHED;
    open->row.nested_ns = 0;
    write_row(all, &open->row, &method);
    free(open);
    return outer;
}

static void start(struct imported_compilations *all, const struct nettrace_event *event,
                  struct record_compilation row)
{
    struct method_event method;
    if (!event_parse_start(event->payload, &method))
        return;
    row.id = ++all->count;
    row.il_bytes = method.il_bytes;
    row.jit_stack = method.is_dynamic ? definitions_stack(all->definitions, event) : 0;
    struct map_slot *thread = map_insert(&all->threads, row.thread + 1);
    struct open_compilation *open = thread ? malloc(sizeof *open + event->payload.size) : NULL;
    if (!open) {
        all->definitions->out->failed = true;
        return;
    }
    struct open_compilation *outer = thread->pointer;
    if (outer && outer->depth == MOST_NESTED)
        outer = abandon(all, outer);
    *open = (struct open_compilation){outer,         outer ? outer->depth + 1 : 1,
                                      method.method, event->stack.size > 0,
                                      row,           event->payload.size};
    memcpy(open->payload, event->payload.data, open->size);
    thread->pointer = open;
}

// Fills `row` from the method's start on this thread. False if the trace lacks that.
static bool take_start(struct imported_compilations *all, uint64_t method,
                       struct record_compilation *row, bool *has_stack)
{
    struct map_slot *thread = map_find(&all->threads, row->thread + 1);
    struct open_compilation *open = thread ? thread->pointer : NULL;
    while (open && open->method != method)
        open = open->outer;
    if (!open)
        return false;
    while (thread->pointer != open)
        thread->pointer = abandon(all, thread->pointer);
    uint64_t span_ns = row->start_ns > open->row.start_ns ? row->start_ns - open->row.start_ns : 0;
    open->row.epoch = row->epoch;
    *row = open->row;
    row->jit_ns = span_ns > row->nested_ns ? span_ns - row->nested_ns : 0;
    *has_stack = open->has_stack;
    thread->pointer = open->outer;
    if (open->outer)
        open->outer->row.nested_ns += span_ns;
    else
        (void)map_remove(&all->threads, row->thread + 1);
    free(open);
    return true;
}

// The thread that compiles later tiers runs no managed code, so it has no stack.
static uint64_t tier_flags(struct imported_compilations *all, const struct method_event *method,
                           bool has_stack)
{
    struct map_slot *seen = map_insert(&all->compiled, method->method);
    all->definitions->out->failed |= !seen;
    bool had_code = seen && seen->number++;
    if (method->tier == TIER_1_OSR)
        return COMPILED_AGAIN;
    bool is_later = method->tier == TIER_1 || method->tier == TIER_1_INSTRUMENTED ||
                    (method->tier == TIER_0_INSTRUMENTED && had_code);
    return is_later && !has_stack ? COMPILED_AGAIN | COMPILED_IN_BACKGROUND : 0;
}

static void load(struct imported_compilations *all, const struct method_event *method,
                 struct record_compilation row)
{
    bool has_stack = false;
    if (!take_start(all, method->method, &row, &has_stack)) {
        row.id = ++all->count;
        row.flags = COMPILED_UNTIMED | COMPILED_IL_UNKNOWN;
    }
    row.tier = method->tier;
    row.address = method->address;
    row.code_bytes = method->address ? method->code_bytes : 0;
    if (!method->is_dynamic)
        row.flags |= tier_flags(all, method, has_stack);
    write_row(all, &row, method);
    if (!method->is_dynamic || row.collectible_module)
        return;
    free(map_remove(&all->live, method->method));
    struct record_free *freed = malloc(sizeof *freed);
    if (freed && map_put(&all->live, method->method, freed)) {
        *freed = (struct record_free){row.id,      0,         row.kind,   row.code_bytes,
                                      row.creator, row.epoch, row.address};
        return;
    }
    free(freed);
    all->definitions->out->failed = true;
}

static void unload(struct imported_compilations *all, uint64_t method, uint64_t time_ns)
{
    (void)map_remove(&all->compiled, method);
    struct record_free *freed = map_remove(&all->live, method);
    if (!freed)
        return;
    freed->time_ns = time_ns;
    record_encode(&(struct record){.type = RECORD_FREE, .free = *freed}, all->definitions->out);
    free(freed);
}

void imported_compilations_take(struct imported_compilations *all,
                                const struct nettrace_event *event, uint64_t time_ns,
                                uint64_t epoch)
{
    const struct record_compilation row = {
        .start_ns = time_ns, .thread = (uint32_t)event->thread, .epoch = epoch};
    enum event_kind kind = event_kind_of(event);
    struct method_event method;
    if (kind == EVENT_JIT_START)
        start(all, event, row);
    else if (!event_parse_method(event->payload, &method))
        return;
    else if (kind == EVENT_METHOD_UNLOAD)
        unload(all, method.method, time_ns);
    else if (method.is_jitted)
        load(all, &method, row);
}

void imported_compilations_close(struct imported_compilations *all)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&all->threads, slot));)
        while (slot->pointer)
            slot->pointer = abandon(all, slot->pointer);
    map_free(&all->threads);
    map_free_with_values(&all->live);
    map_free(&all->compiled);
    buffer_free(&all->name);
    buffer_free(&all->raw_signature);
    buffer_free(&all->signature);
}
