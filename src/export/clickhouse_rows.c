#include "export/clickhouse_rows.h"

#include "base/hash.h"
#include "base/reader.h"
#include "view/emit.h"
#include "view/findings/finding.h"
#include "view/methods/columns.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

// A process that still writes is reported this often even if it has no news.
#define SIGN_OF_LIFE_NS (300 * NS_PER_SECOND)

// ClickHouse takes a Nested column as one list for each member. The list is made with its first
// item.
static void add_to_column(json_t *row, const char *column, json_t *value)
{
    if (!json_object_get(row, column))
        emit_field(row, column, json_array());
    emit_item(json_object_get(row, column), value);
}

// ClickHouse reads a field that is left out as empty or NULL, so empty text need not be sent.
static void add_text(json_t *row, const char *column, struct span text)
{
    if (text.size)
        emit_field(row, column, emit_text(text));
}

static void add_number(json_t *row, const char *column, uint64_t number)
{
    emit_field(row, column, emit_number(number));
}

json_t *clickhouse_labels(const struct export_job *job)
{
    static const char *const columns[] = {"host", "service", "release"};
    char host[HOST_NAME_MAX + 1] = "";
    (void)gethostname(host, sizeof host - 1);
    json_t *labels = json_object();
    add_text(labels, "host", span_of(host));
    for (const struct export_label *label = job->labels; label < job->labels + job->label_count;
         label++) {
        size_t i = 0;
        while (i < COUNT_OF(columns) && !span_is(label->name, columns[i]))
            i++;
        if (i < COUNT_OF(columns)) {
            add_text(labels, columns[i], label->value);
        } else {
            add_to_column(labels, "labels.name", emit_text(label->name));
            add_to_column(labels, "labels.value", emit_text(label->value));
        }
    }
    return labels;
}

static json_t *row_begin(const char *type, const struct event *event, json_t *labels)
{
    const struct recorded_process *process = event->process;
    json_t *row = json_object();
    add_text(row, "type", span_of(type));
    add_number(row, "started_ns", process->started_unix_ns);
    add_number(row, "pid", process->pid);
    add_number(row, "time_ns", event->time_ns - process->offset_ns);
    for (void *at = json_object_iter(labels); at; at = json_object_iter_next(labels, at))
        emit_field(row, json_object_iter_key(at), json_incref(json_object_iter_value(at)));
    return row;
}

static enum reduction row_end(struct clickhouse_sink *sink, json_t *row)
{
    emit_line(&sink->job->output->pending, row);
    return sink->row_done(sink);
}

static json_t *line_json(const struct source_frame *site)
{
    struct buffer line = {0};
    source_frame_append_line(site, &line);
    return emit_taken_text(&line);
}

static bool is_generated(const struct event *event)
{
    uint64_t kind = event->record->compilation.kind;
    return kind == KIND_DYNAMIC ||
           (kind == KIND_METHOD && event->image && !(event->image->flags & IMAGE_ON_DISK));
}

static void add_column(json_t *row, const struct column *column, const struct method_row *method)
{
    json_t *value = column_value(column, method);
    if (json_is_null(value) ||
        (value && column->traits & COLUMN_IS_NAME && !json_string_length(value)))
        json_decref(value);
    else
        emit_field(row, column->fleet_name ? column->fleet_name : column->name, value);
}

static enum reduction write_compilation(struct clickhouse_sink *sink, const struct event *event)
{
    const struct record_compilation *compiled = &event->record->compilation;
    const struct method_row *method = view_row(&sink->job->view);
    if (!method)
        return REDUCE_OUT_OF_MEMORY;
    json_t *row = row_begin("compilation", event, sink->labels);
    add_number(row, "id", compiled->id);
    add_number(row, "version", compiled->status != STATUS_UNFINISHED);
    add_number(row, "generated", is_generated(event));
    for (const struct column *const *column = columns_of_fleet(); *column; column++)
        add_column(row, *column, method);
    return row_end(sink, row);
}

static enum reduction write_free(struct clickhouse_sink *sink, const struct event *event,
                                 uint64_t id)
{
    json_t *row = row_begin("free", event, NULL);
    add_number(row, "id", id);
    return row_end(sink, row);
}

static bool note_collectible(struct clickhouse_rows *rows,
                             const struct record_compilation *compiled)
{
    struct map_slot *slot = map_insert(&rows->collectible, compiled->collectible_module);
    if (slot && !slot->pointer)
        slot->pointer = calloc(1, sizeof(struct buffer));
    struct buffer *ids = slot ? slot->pointer : NULL;
    if (ids)
        buffer_append_u64(ids, compiled->id);
    return ids && !ids->failed;
}

static enum reduction take_unload(struct clickhouse_rows *rows, const struct event *event,
                                  bool is_selected)
{
    struct buffer *ids = map_remove(&rows->collectible, event->record->module_unload.id);
    if (!ids)
        return REDUCE_MORE;
    enum reduction result = REDUCE_MORE;
    struct reader reader = reader_of(buffer_span(ids));
    while (is_selected && result == REDUCE_MORE && reader_left(&reader))
        result = write_free(rows->sink, event, reader_u64(&reader));
    buffer_free(ids);
    free(ids);
    return result;
}

static enum reduction take(void *state, const struct event *event)
{
    struct clickhouse_rows *rows = state;
    const struct record *record = event->record;
    const struct reducer figures[] = {totals_reducer(&rows->totals),
                                      findings_reducer(&rows->findings, rows->survey)};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (figures[i].types & RECORDS_OF(record->type) &&
            figures[i].take(figures[i].state, event) != REDUCE_MORE)
            return REDUCE_OUT_OF_MEMORY;

    bool is_selected = selection_has_time(&rows->sink->job->view.selection, event->time_ns);
    if (record->type == RECORD_MODULE_UNLOAD)
        return take_unload(rows, event, is_selected);
    if (record->type == RECORD_FREE && is_selected)
        return write_free(rows->sink, event, record->free.compilation);
    if (record->type != RECORD_COMPILATION)
        return REDUCE_MORE;
    if (record->compilation.collectible_module && !note_collectible(rows, &record->compilation))
        return REDUCE_OUT_OF_MEMORY;
    return is_selected ? write_compilation(rows->sink, event) : REDUCE_MORE;
}

static void add_finding(json_t *row, const struct site_row *recorded, enum audience audience)
{
    const struct finding finding = finding_of(recorded, audience);
    const struct site_row *found = &finding.row;
    const struct creator_stats *stats = &found->stats;
    add_to_column(row, "findings.kind", json_string(finding_words[found->kind]));
    add_to_column(row, "findings.site", emit_text(found->origin.site.method));
    add_to_column(row, "findings.line", line_json(&found->origin.site));
    add_to_column(row, "findings.generator", emit_text(found->origin.generator_name));
    add_to_column(row, "findings.compilations", emit_number(stats->compilations));
    add_to_column(row, "findings.jit_ns", emit_number(stats->jit_ns));
    add_to_column(row, "findings.live_methods", emit_number(population_live(&stats->methods)));
    add_to_column(row, "findings.live_assemblies", emit_number(population_live(&stats->modules)));
    add_to_column(row, "findings.live_code_bytes", emit_number(creator_stats_live_bytes(stats)));
    add_to_column(row, "findings.pattern", emit_text(finding.pattern));
}

// A number that rises whenever there is news of the process, so that a later row replaces an
// earlier one. Each term only grows as a recording does, and none shrinks when segments are
// dropped.
static uint64_t progress_of(const struct clickhouse_rows *rows, const struct event *event)
{
    const struct totals *totals = &rows->totals;
    const struct process_summary *summary = rows->survey->last_process;
    uint64_t progress = 2 * totals_sum(totals).compilations - totals->statuses[STATUS_UNFINISHED] +
                        cursor_health(event->cursor).loss.compilations +
                        (summary->orderly_exit || summary->detached);
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        progress += totals->freed_bytes[kind];
    return progress;
}

static enum reduction write_process(struct clickhouse_rows *rows, const struct event *event,
                                    bool is_last)
{
    const struct totals *totals = &rows->totals;
    const struct process_summary *summary = rows->survey->last_process;
    if (!summary->described)
        return REDUCE_MORE;
    struct cost sum = totals_sum(totals);
    uint64_t reached_ns = event->time_ns - event->process->offset_ns;
    json_t *row = row_begin("process", event, rows->sink->labels);
    add_number(row, "version", reached_ns + progress_of(rows, event) + is_last);
    add_text(row, "program", summary->entry);
    add_text(row, "runtime", summary->runtime);
    add_number(row, "ended", summary->orderly_exit || summary->detached);
    add_number(row, "compilations", sum.compilations);
    add_number(row, "dynamic", totals->kinds[KIND_DYNAMIC].compilations);
    add_number(row, "stubs", totals->kinds[KIND_STUB].compilations);
    add_number(row, "failed", totals->statuses[STATUS_FAILED]);
    add_number(row, "lost", cursor_health(event->cursor).loss.compilations);
    add_number(row, "jit_ns", sum.jit_ns);
    add_number(row, "blocking_ns", sum.blocking_ns);
    add_number(row, "code_bytes", sum.code_bytes);
    add_number(row, "live_code_bytes", totals_all_live_bytes(totals));
    findings_sort(&rows->findings);
    size_t position = 0;
    for (const struct site_row *found = NULL; (found = findings_next(&rows->findings, &position));)
        add_finding(row, found, rows->sink->job->view.audience);
    return row_end(rows->sink, row);
}

enum reduction clickhouse_rows_review(struct clickhouse_rows *rows, const struct event *event)
{
    if (!findings_review(&rows->findings, event))
        return REDUCE_OUT_OF_MEMORY;
    uint64_t news = progress_of(rows, event);
    size_t position = 0;
    for (const struct site_row *found = NULL; (found = findings_next(&rows->findings, &position));)
        news += hash_pair(site_row_key(found), found->kind);
    if (news == rows->sent_news && event->time_ns - rows->sent_ns < SIGN_OF_LIFE_NS)
        return REDUCE_MORE;
    rows->sent_news = news;
    rows->sent_ns = event->time_ns;
    return write_process(rows, event, false);
}

static enum reduction end_process(void *state, const struct event *event)
{
    struct clickhouse_rows *rows = state;
    findings_forget_rows(&rows->findings);
    enum reduction result =
        findings_reducer(&rows->findings, rows->survey).end_process(&rows->findings, event);
    if (result == REDUCE_MORE)
        result = write_process(rows, event, true);
    clickhouse_rows_free(rows);
    return result;
}

struct reducer clickhouse_rows_reducer(struct clickhouse_rows *rows)
{
    record_mask types =
        totals_reducer(&rows->totals).types | findings_reducer(&rows->findings, rows->survey).types;
    return (struct reducer){rows, types, take, end_process};
}

void clickhouse_rows_free(struct clickhouse_rows *rows)
{
    totals_free(&rows->totals);
    findings_free(&rows->findings);
    for (struct map_slot *slot = NULL; (slot = map_next(&rows->collectible, slot));)
        if (slot->pointer)
            buffer_free(slot->pointer);
    map_free_with_values(&rows->collectible);
    *rows = (struct clickhouse_rows){.sink = rows->sink, .survey = rows->survey};
}
