#include "export/stack_costs.h"

#include "analysis/figures/totals.h"
#include "base/hash.h"
#include "record/checkpoint.h"

enum product {
    PRODUCT_GENERATED, // a ledger counts these too, if they have a creator
    PRODUCT_ORDINARY,
    PRODUCT_STUB,
    PRODUCT_UNFINISHED,
    PRODUCT_DROPPED,
};

struct row {
    enum product product;
    uint64_t creator;
    struct span assembly; // of ordinary methods
    uint64_t weights[WEIGHT_KINDS];
};

// The costs of the process being read.
struct process_costs {
    struct buffer rows;
    struct map places; // a row's key -> its index, plus one
    struct totals totals;
    struct ledger ledger; // once `has_gap` is set, it counts generated code in place of `rows`
    bool has_gap;
};

struct stack_costs {
    struct export_job *job;
    stack_cost_taker *take;
    void *state;
    struct process_costs process;
    struct buffer frames; // these two describe the row in hand
    struct buffer leaf;
};

static void process_costs_reset(struct process_costs *process, const struct selection *selection)
{
    buffer_free(&process->rows);
    map_free(&process->places);
    totals_free(&process->totals);
    ledger_free(&process->ledger);
    *process =
        (struct process_costs){.totals.is_partial = selection->since_ns || selection->until_ns};
}

static size_t process_costs_count(const struct process_costs *process)
{
    return process->rows.size / sizeof(struct row);
}

static struct row *process_costs_row(const struct process_costs *process, size_t index)
{
    return (struct row *)process->rows.data + index;
}

static bool process_costs_add(struct process_costs *process, const struct row *part)
{
    uint64_t key = hash_key(part->assembly, hash_pair(part->creator, part->product));
    struct map_slot *place = map_insert(&process->places, key);
    if (!place)
        return false;
    if (!place->number) {
        buffer_append(&process->rows, part, sizeof *part);
        place->number = process_costs_count(process);
        return !process->rows.failed;
    }
    for (size_t i = 0; i < WEIGHT_KINDS; i++)
        process_costs_row(process, place->number - 1)->weights[i] += part->weights[i];
    return true;
}

static bool is_in_ledger(const struct row *row)
{
    return row->product == PRODUCT_GENERATED && row->creator;
}

static struct row classify(const struct event *event)
{
    const struct record_compilation *compilation = &event->record->compilation;
    uint64_t creator = compilation->creator;
    if (compilation->kind == KIND_STUB)
        return (struct row){.product = PRODUCT_STUB, .creator = creator};
    if (compilation->origin == ORIGIN_AGENT ||
        (compilation->kind == KIND_METHOD && !creator && !compilation->shape))
        return (struct row){.product = PRODUCT_ORDINARY,
                            .assembly = event->image ? event->image->name : span_of("?")};
    bool is_unfinished = compilation->status == STATUS_UNFINISHED;
    return (struct row){.product = is_unfinished ? PRODUCT_UNFINISHED : PRODUCT_GENERATED,
                        .creator = creator};
}

static bool add_compilation(struct stack_costs *costs, const struct event *event)
{
    struct row row = classify(event);
    if (costs->process.has_gap && is_in_ledger(&row))
        return ledger_apply(&costs->process.ledger, event->record, event->image);
    uint64_t freed_ns = 0;
    bool is_freed = lifetimes_find(&costs->job->view.lifetimes, event, &freed_ns) &&
                    selection_has_time(&costs->job->view.selection, freed_ns);
    struct cost cost = cost_of(&event->record->compilation);
    row.weights[WEIGHT_COUNT] = cost.compilations;
    row.weights[WEIGHT_TIME] = cost.jit_ns;
    row.weights[WEIGHT_BYTES] = cost.code_bytes;
    row.weights[WEIGHT_LIVE_BYTES] = is_freed ? 0 : cost.code_bytes;
    return process_costs_add(&costs->process, &row);
}

// A checkpoint stands in for dropped rows. Its ledger also counts what was read before the gap, so
// the rows that it covers start again from zero.
static bool adopt_ledger(struct process_costs *process, const struct record_checkpoint *checkpoint)
{
    process->has_gap = true;
    for (size_t i = 0; i < process_costs_count(process); i++) {
        struct row *row = process_costs_row(process, i);
        if (is_in_ledger(row))
            memset(row->weights, 0, sizeof row->weights);
    }
    return checkpoint_load_ledger(&process->ledger, checkpoint->ledger);
}

static enum reduction take_record(void *state, const struct event *event)
{
    struct stack_costs *costs = state;
    struct process_costs *process = &costs->process;
    const struct record *record = event->record;
    bool is_taken = true;
    if (record->type == RECORD_COMPILATION)
        is_taken = add_compilation(costs, event);
    else if (record->type == RECORD_CHECKPOINT)
        is_taken = adopt_ledger(process, &record->checkpoint);
    else if (process->has_gap)
        is_taken = ledger_apply(&process->ledger, record, event->image);
    return is_taken ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
}

// Adds a row for each creator in the ledger, and one row for the rest of the totals, which no stack
// is known for.
static bool fill_gap(struct process_costs *process)
{
    for (struct ledger_entry entry = {0}; ledger_next(&process->ledger, &entry);) {
        const struct creator_stats *stats = entry.stats;
        const struct row row = {
            .creator = entry.creator,
            .weights = {stats->compilations, stats->jit_ns, stats->code_bytes,
                        creator_stats_live_bytes(stats)},
        };
        if (is_in_ledger(&row) && !process_costs_add(process, &row))
            return false;
    }
    struct cost sum = totals_sum(&process->totals);
    struct row rest = {
        .product = PRODUCT_DROPPED,
        .weights = {sum.compilations, sum.jit_ns, sum.code_bytes,
                    totals_all_live_bytes(&process->totals)},
    };
    for (size_t i = 0; i < process_costs_count(process); i++) {
        const uint64_t *weights = process_costs_row(process, i)->weights;
        for (size_t k = 0; k < WEIGHT_KINDS; k++)
            rest.weights[k] -= weights[k] < rest.weights[k] ? weights[k] : rest.weights[k];
    }
    return process_costs_add(process, &rest);
}

static void name_leaf(const struct row *row, const struct origin *origin, struct buffer *out)
{
    static const char *const words[] = {
        [PRODUCT_GENERATED] = "generated code",
        [PRODUCT_ORDINARY] = "in ",
        [PRODUCT_STUB] = "IL stubs",
        [PRODUCT_UNFINISHED] = "unfinished",
        [PRODUCT_DROPPED] = "dropped rows",
    };
    bool has_generator = row->product == PRODUCT_GENERATED && origin && origin->generator_name.size;
    buffer_clear(out);
    buffer_printf(out, "[%s", has_generator ? "made by " : words[row->product]);
    buffer_append_span(out, has_generator ? origin->generator_name : row->assembly);
    buffer_append_u8(out, ']');
}

static const char *root_of(const struct row *row, const struct source_stack *stack)
{
    if (stack)
        return stack->truncated ? "[outer frames cut]" : NULL;
    if (row->product == PRODUCT_ORDINARY)
        return "[ordinary methods]";
    bool needs_creator = row->product == PRODUCT_GENERATED || row->product == PRODUCT_UNFINISHED;
    return needs_creator ? "[unknown creator]" : NULL;
}

static void add_label(struct buffer *frames, struct span label)
{
    const struct source_frame frame = {.method = label};
    buffer_append(frames, &frame, sizeof frame);
}

static enum reduction offer(struct stack_costs *costs, const struct event *event,
                            const struct row *row)
{
    const struct source_stack *stack = sites_stack(event->sites, row->creator);
    struct stack_cost cost = {
        .pid = event->process->pid,
        .origin = sites_origin(event->sites, row->creator),
    };
    name_leaf(row, cost.origin, &costs->leaf);
    buffer_clear(&costs->frames);
    add_label(&costs->frames, buffer_span(&costs->leaf));
    if (stack)
        buffer_append(&costs->frames, stack->frames, stack->count * sizeof *stack->frames);
    const char *root = root_of(row, stack);
    if (root)
        add_label(&costs->frames, span_of(root));
    if (costs->frames.failed || costs->leaf.failed)
        return REDUCE_OUT_OF_MEMORY;
    cost.frames = (const struct source_frame *)costs->frames.data;
    cost.frame_count = costs->frames.size / sizeof *cost.frames;
    memcpy(cost.weights, row->weights, sizeof cost.weights);
    return costs->take(costs->state, &cost);
}

static enum reduction end_process(void *state, const struct event *event)
{
    struct stack_costs *costs = state;
    struct process_costs *process = &costs->process;
    enum reduction result =
        !process->has_gap || fill_gap(process) ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
    for (size_t i = 0; i < process_costs_count(process) && result == REDUCE_MORE; i++) {
        const struct row *row = process_costs_row(process, i);
        if (row->weights[WEIGHT_COUNT] || row->weights[WEIGHT_LIVE_BYTES])
            result = offer(costs, event, row);
    }
    process_costs_reset(process, &costs->job->view.selection);
    return result;
}

bool stack_costs_read(struct export_job *job, stack_cost_taker *take, void *state,
                      struct error *error)
{
    struct stack_costs costs = {.job = job, .take = take, .state = state};
    process_costs_reset(&costs.process, &job->view.selection);
    record_mask types = RECORDS_OF(RECORD_COMPILATION) | RECORDS_OF(RECORD_CHECKPOINT) |
                        RECORDS_OF(RECORD_FREE) | RECORDS_OF(RECORD_MODULE_LOAD) |
                        RECORDS_OF(RECORD_MODULE_UNLOAD) | RECORDS_OF(RECORD_COLLECTED);
    const struct reducer reducers[] = {
        totals_reducer(&costs.process.totals),
        {&costs, types, take_record, end_process},
    };
    bool done = export_pass(job, reducers, COUNT_OF(reducers), CURSOR_SKIP_BODIES, error);
    process_costs_reset(&costs.process, &job->view.selection);
    buffer_free(&costs.frames);
    buffer_free(&costs.leaf);
    return done;
}

bool stack_costs_offer_cpu(const struct cpu_profile *profile, stack_cost_taker *take, void *state,
                           struct error *error)
{
    struct buffer frames = {0};
    enum reduction result = REDUCE_MORE;
    for (size_t i = 0; i < cpu_profile_node_count(profile) && result == REDUCE_MORE; i++) {
        struct stack_cost cost = {.weights[WEIGHT_CPU] = cpu_profile_node(profile, i)->self_ns};
        if (!cost.weights[WEIGHT_CPU])
            continue;
        buffer_clear(&frames);
        for (size_t at = i + 1; at; at = cpu_profile_node(profile, at - 1)->caller) {
            const struct cpu_code *code =
                cpu_profile_code(profile, cpu_profile_node(profile, at - 1)->code);
            buffer_append(&frames, &code->frame, sizeof code->frame);
            cost.pid = code->process->pid;
            cost.origin = !cost.origin && code->has_site ? &code->origin : cost.origin;
        }
        cost.frames = (const struct source_frame *)frames.data;
        cost.frame_count = frames.size / sizeof *cost.frames;
        result = frames.failed ? REDUCE_OUT_OF_MEMORY : take(state, &cost);
    }
    buffer_free(&frames);
    return result != REDUCE_OUT_OF_MEMORY || error_out_of_memory(error);
}

void stack_costs_name_frame(const struct source_frame *frame, struct buffer *out)
{
    buffer_append_span(out, frame->method.size ? frame->method : span_of("?"));
    if (frame->line) {
        buffer_append_text(out, " (");
        source_frame_append_line(frame, out);
        buffer_append_u8(out, ')');
    }
}
