#include "analysis/probes/probe_rows.h"

#include "base/hash.h"

#include <stdlib.h>

static bool keep_copy(struct probes *probes, struct span *text)
{
    *text = arena_copy(&probes->arena, *text);
    return text->data != NULL;
}

size_t probes_count(const struct probes *probes)
{
    return probes->rows.size / sizeof(void *);
}

struct probe_row *probes_row(const struct probes *probes, size_t index)
{
    return ((void **)probes->rows.data)[index];
}

size_t probes_count_in_state(const struct probes *probes, enum probe_state state)
{
    size_t count = 0;
    for (size_t i = 0; i < probes_count(probes); i++)
        count += probes_row(probes, i)->record.state == state;
    return count;
}

struct probe_row *probes_add_row(struct probes *probes, const struct record_probe *record,
                                 uint64_t pid)
{
    struct probe_row *row = arena_allocate(&probes->arena, sizeof *row);
    if (!row)
        return NULL;
    *row = (struct probe_row){.record = *record, .pid = pid};
    if (!keep_copy(probes, &row->record.name) || !keep_copy(probes, &row->record.signature) ||
        !keep_copy(probes, &row->record.module) || !keep_copy(probes, &row->record.detail) ||
        !keep_copy(probes, &row->record.instead))
        return NULL;
    if (!record->is_callee)
        buffer_append(&probes->rows, (const void *)&row, sizeof(void *));
    return probes->rows.failed ? NULL : row;
}

bool probes_copy_frame(struct probes *probes, struct source_frame *frame)
{
    return source_frame_keep(frame, &probes->arena);
}

static uint64_t key_of(const struct event *event, uint64_t set, uint64_t probe)
{
    return hash_pair(hash_pair(event->process->ordinal, set), probe);
}

struct probe_row *probes_find(const struct probes *probes, const struct probed_set *set,
                              uint64_t probe)
{
    return map_get(&probes->rows_by_key,
                   key_of(&(struct event){.process = set->process}, set->tree.set, probe));
}

static struct probed_set *find_set(struct probes *probes, const struct event *event, uint64_t id)
{
    struct probed_set *set = map_get(&probes->sets_by_key, key_of(event, id, 0));
    if (set)
        return set;
    set = arena_allocate(&probes->arena, sizeof *set);
    if (!set || !map_put(&probes->sets_by_key, key_of(event, id, 0), set))
        return NULL;
    *set = (struct probed_set){
        .next = probes->sets, .pid = event->process->pid, .process = event->process};
    probes->sets = set;
    return set;
}

static bool take_set(struct probes *probes, const struct event *event)
{
    struct probed_set *set = find_set(probes, event, event->record->probe_set.set);
    if (!set)
        return false;
    set->is_described = true;
    set->record = event->record->probe_set;
    set->record.time_ns = event->time_ns;
    set->record.started_ns = recording_time(event->process, set->record.started_ns);
    return keep_copy(probes, &set->record.patterns);
}

static bool keep_if_changed(struct probes *probes, struct span *text, struct span kept)
{
    if (!span_equals(*text, kept))
        return keep_copy(probes, text);
    *text = kept;
    return true;
}

static bool take_probe(struct probes *probes, const struct event *event)
{
    const struct record_probe *record = &event->record->probe;
    uint64_t key = key_of(event, record->set, record->probe);
    struct probe_row *row = map_get(&probes->rows_by_key, key);
    if (!row) {
        struct probed_set *set = find_set(probes, event, record->set);
        row = set ? probes_add_row(probes, record, event->process->pid) : NULL;
        if (!row || !map_put(&probes->rows_by_key, key, row))
            return false;
        set->is_list |= record->state == PROBE_LISTED;
        row->set = set;
        row->probe_key = key_of(event, 0, record->probe);
    }
    // A later record replaces the figures. The row keeps its copies of the texts that have not
    // changed.
    struct record_probe before = row->record;
    row->record = *record;
    row->record.time_ns = event->time_ns;
    row->record.name = before.name;
    row->record.signature = before.signature;
    row->record.module = before.module;
    // Calls can end though their starts were not counted. Older agents counted an async method in
    // its stub, which may be inlined, and a shared probe's calls may begin before this set.
    if (record->state == PROBE_PENDING && record->completed) {
        row->record.state = PROBE_APPLIED;
        row->record.calls = record->completed;
    }
    return keep_if_changed(probes, &row->record.detail, before.detail) &&
           keep_if_changed(probes, &row->record.instead, before.instead);
}

static bool take_tree(struct probes *probes, const struct event *event)
{
    const struct record_tree *tree = &event->record->tree;
    struct probed_set *set = find_set(probes, event, tree->set);
    if (!set)
        return false;
    struct buffer *bytes = &set->tree_bytes;
    buffer_clear(bytes);
    buffer_append_span(bytes, tree->nodes);
    buffer_append_span(bytes, tree->edges);
    set->tree = *tree;
    struct reader copy = reader_of(buffer_span(bytes));
    set->tree.nodes = reader_take(&copy, tree->nodes.size);
    set->tree.edges = reader_take(&copy, tree->edges.size);
    return !bytes->failed;
}

static bool copy_stack(struct probes *probes, const struct source_stack *from,
                       struct source_stack *to)
{
    if (!from || !from->count)
        return true;
    struct source_frame *frames = arena_allocate(&probes->arena, from->count * sizeof *frames);
    for (size_t i = 0; frames && i < from->count; i++) {
        frames[i] = from->frames[i];
        if (!probes_copy_frame(probes, &frames[i]))
            return false;
    }
    *to = (struct source_stack){frames, from->count, from->truncated};
    return frames != NULL;
}

static bool take_slow_call(struct probes *probes, const struct event *event)
{
    const struct record_slow_call *record = &event->record->slow_call;
    struct probe_row *row =
        map_get(&probes->rows_by_key, key_of(event, record->set, record->probe));
    if (!row)
        return true;
    struct slow_call *call = arena_allocate(&probes->arena, sizeof *call);
    if (!call)
        return false;
    call->record = *record;
    call->record.time_ns = event->time_ns;
    if (!keep_copy(probes, &call->record.arguments) ||
        !copy_stack(probes, sites_stack(event->sites, record->stack), &call->stack))
        return false;
    struct slow_call **link = &row->slow_calls;
    while (*link && (*link)->record.duration_ns > record->duration_ns)
        link = &(*link)->next;
    call->next = *link;
    *link = call;
    return true;
}

static bool note_failure(struct probes *probes, struct rejit_error *error)
{
    if (!error->record.probe || !error->record.instantiation.size)
        return true;
    error->next_failure = map_get(&probes->failures_by_probe, error->probe_key);
    return map_put(&probes->failures_by_probe, error->probe_key, error);
}

static bool take_error(struct probes *probes, const struct event *event)
{
    struct rejit_error *error = arena_allocate(&probes->arena, sizeof *error);
    if (!error)
        return false;
    struct record_rejit_error *record = &error->record;
    *record = event->record->rejit_error;
    record->time_ns = event->time_ns;
    error->pid = event->process->pid;
    error->probe_key = key_of(event, 0, record->probe);
    if (!keep_copy(probes, &record->module) || !keep_copy(probes, &record->method) ||
        !keep_copy(probes, &record->instantiation))
        return false;
    *(probes->last_error ? &probes->last_error->next : &probes->errors) = error;
    probes->last_error = error;

    uint64_t likeness =
        hash_pair(hash_pair(error->probe_key, record->token << 32 ^ record->status),
                  hash_pair(hash_key(record->module, 0), hash_key(record->instantiation, 0)));
    struct rejit_error *first = map_get(&probes->errors_by_likeness, likeness);
    (first ? first : error)->repeats++;
    return first ||
           (map_put(&probes->errors_by_likeness, likeness, error) && note_failure(probes, error));
}

static enum reduction take(void *state, const struct event *event)
{
    struct probes *probes = state;
    const struct record *record = event->record;
    bool takes_all = !probes->has_only_set;
    bool has_memory = true;
    if (record->type == RECORD_REJIT_ERROR)
        has_memory = take_error(probes, event);
    else if (record->type == RECORD_SLOW_CALL)
        has_memory = take_slow_call(probes, event);
    else if (record->type == RECORD_PROBE && (takes_all || record->probe.set == probes->only_set))
        has_memory = take_probe(probes, event);
    else if (record->type == RECORD_TREE && (takes_all || record->tree.set == probes->only_set))
        has_memory = take_tree(probes, event);
    else if (record->type == RECORD_PROBE_SET && !record->probe_set.total &&
             (takes_all || record->probe_set.set == probes->only_set))
        has_memory = take_set(probes, event);
    return has_memory ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
}

struct reducer probes_reducer(struct probes *probes)
{
    return (struct reducer){probes,
                            RECORDS_OF(RECORD_PROBE) | RECORDS_OF(RECORD_PROBE_SET) |
                                RECORDS_OF(RECORD_REJIT_ERROR) | RECORDS_OF(RECORD_SLOW_CALL) |
                                RECORDS_OF(RECORD_TREE),
                            take, NULL};
}

static int compare_rows(const void *left, const void *right)
{
    const struct probe_row *a = *(void *const *)left;
    const struct probe_row *b = *(void *const *)right;
    if (a->record.total_ns != b->record.total_ns)
        return a->record.total_ns > b->record.total_ns ? -1 : 1;
    if (a->record.calls != b->record.calls)
        return a->record.calls > b->record.calls ? -1 : 1;
    // The copies of the texts end with a zero byte, so strcmp is safe.
    int order = strcmp((const char *)a->record.name.data, (const char *)b->record.name.data);
    if (!order)
        order =
            strcmp((const char *)a->record.signature.data, (const char *)b->record.signature.data);
    return order ? order : (a->pid > b->pid) - (a->pid < b->pid);
}

void probes_sort(struct probes *probes)
{
    if (probes_count(probes))
        qsort(probes->rows.data, probes_count(probes), sizeof(void *), compare_rows);
}

void probes_free(struct probes *probes)
{
    for (struct probed_set *set = probes->sets; set; set = set->next)
        buffer_free(&set->tree_bytes);
    buffer_free(&probes->rows);
    map_free(&probes->rows_by_key);
    map_free(&probes->sets_by_key);
    map_free(&probes->errors_by_likeness);
    map_free(&probes->failures_by_probe);
    arena_free(&probes->arena);
}
