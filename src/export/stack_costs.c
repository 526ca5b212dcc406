#include "export/stack_costs.h"

#include "analysis/figures/totals.h"
#include "base/hash.h"
#include "record/checkpoint.h"

enum product {
    PRODUCT_GENERATED, // given a creator, these are what a ledger books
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

// The accounts of the process being read.
struct checkpoint_state {
    struct buffer rows;
    struct map places; // a row's key -> its index, plus one
    struct totals totals;
    struct ledger ledger; // once a checkpoint has stood in for dropped rows, it has the creators
    bool has_gap;
};

struct stack_costs {
    struct export_job *job;
    stack_cost_taker *take;
    void *state;
    struct checkpoint_state books;
    struct buffer frames; // these two describe the row in hand
    struct buffer leaf;
};

static void books_reset(struct checkpoint_state *books, const struct selection *selection)
{
    buffer_free(&books->rows);
    map_free(&books->places);
    totals_free(&books->totals);
    ledger_free(&books->ledger);
    *books =
        (struct checkpoint_state){.totals.is_partial = selection->since_ns || selection->until_ns};
}

static size_t books_count(const struct checkpoint_state *books)
{
    return books->rows.size / sizeof(struct row);
}

static struct row *books_row(const struct checkpoint_state *books, size_t index)
{
    return (struct row *)books->rows.data + index;
}

static bool books_add(struct checkpoint_state *books, const struct row *part)
{
    uint64_t key = hash_key(part->assembly, hash_pair(part->creator, part->product));
    struct map_slot *place = map_insert(&books->places, key);
    if (!place)
        return false;
    if (!place->number) {
        buffer_append(&books->rows, part, sizeof *part);
        place->number = books_count(books);
        return !books->rows.failed;
    }
    for (size_t i = 0; i < WEIGHT_KINDS; i++)
        books_row(books, place->number - 1)->weights[i] += part->weights[i];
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
    if (costs->books.has_gap && is_in_ledger(&row))
        return ledger_apply(&costs->books.ledger, event->record, event->image);
    uint64_t freed_ns = 0;
    bool is_freed = lifetimes_find(&costs->job->lifetimes, event, &freed_ns) &&
                    selection_has_time(&costs->job->selection, freed_ns);
    struct cost cost = cost_of(&event->record->compilation);
    row.weights[WEIGHT_COUNT] = cost.compilations;
    row.weights[WEIGHT_TIME] = cost.jit_ns;
    row.weights[WEIGHT_BYTES] = cost.code_bytes;
    row.weights[WEIGHT_LIVE_BYTES] = is_freed ? 0 : cost.code_bytes;
    return books_add(&costs->books, &row);
}

// The checkpoint's ledger also holds what was read before the gap.
static bool adopt_ledger(struct checkpoint_state *books, const struct record_checkpoint *checkpoint)
{
    books->has_gap = true;
    for (size_t i = 0; i < books_count(books); i++) {
        struct row *row = books_row(books, i);
        if (is_in_ledger(row))
            memset(row->weights, 0, sizeof row->weights);
    }
    return checkpoint_load_ledger(&books->ledger, checkpoint->ledger);
}

static enum reduction take_record(void *state, const struct event *event)
{
    struct stack_costs *costs = state;
    struct checkpoint_state *books = &costs->books;
    const struct record *record = event->record;
    bool is_taken = true;
    if (record->type == RECORD_COMPILATION)
        is_taken = add_compilation(costs, event);
    else if (record->type == RECORD_CHECKPOINT)
        is_taken = adopt_ledger(books, &record->checkpoint);
    else if (books->has_gap)
        is_taken = ledger_apply(&books->ledger, record, event->image);
    return is_taken ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
}

// Adds the ledger's creators, and one row for whatever else the totals know of.
static bool fill_gap(struct checkpoint_state *books)
{
    for (struct ledger_entry entry = {0}; ledger_next(&books->ledger, &entry);) {
        const struct creator_stats *stats = entry.stats;
        const struct row row = {
            .creator = entry.creator,
            .weights = {stats->compilations, stats->jit_ns, stats->code_bytes,
                        creator_stats_live_bytes(stats)},
        };
        if (is_in_ledger(&row) && !books_add(books, &row))
            return false;
    }
    struct cost sum = totals_sum(&books->totals);
    struct row rest = {
        .product = PRODUCT_DROPPED,
        .weights = {sum.compilations, sum.jit_ns, sum.code_bytes,
                    totals_all_live_bytes(&books->totals)},
    };
    for (size_t i = 0; i < books_count(books); i++) {
        const uint64_t *weights = books_row(books, i)->weights;
        for (size_t k = 0; k < WEIGHT_KINDS; k++)
            rest.weights[k] -= weights[k] < rest.weights[k] ? weights[k] : rest.weights[k];
    }
    return books_add(books, &rest);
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
    struct checkpoint_state *books = &costs->books;
    enum reduction result = !books->has_gap || fill_gap(books) ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
    for (size_t i = 0; i < books_count(books) && result == REDUCE_MORE; i++) {
        const struct row *row = books_row(books, i);
        if (row->weights[WEIGHT_COUNT] || row->weights[WEIGHT_LIVE_BYTES])
            result = offer(costs, event, row);
    }
    books_reset(books, &costs->job->selection);
    return result;
}

bool stack_costs_read(struct export_job *job, stack_cost_taker *take, void *state,
                      struct error *error)
{
    struct stack_costs costs = {.job = job, .take = take, .state = state};
    books_reset(&costs.books, &job->selection);
    record_mask types = RECORDS_OF(RECORD_COMPILATION) | RECORDS_OF(RECORD_CHECKPOINT) |
                        RECORDS_OF(RECORD_FREE) | RECORDS_OF(RECORD_MODULE_LOAD) |
                        RECORDS_OF(RECORD_MODULE_UNLOAD) | RECORDS_OF(RECORD_COLLECTED);
    const struct reducer reducers[] = {
        totals_reducer(&costs.books.totals),
        {&costs, types, take_record, end_process},
    };
    bool done = export_pass(job, reducers, COUNT_OF(reducers), CURSOR_SKIP_BODIES, error);
    books_reset(&costs.books, &job->selection);
    buffer_free(&costs.frames);
    buffer_free(&costs.leaf);
    return done;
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
