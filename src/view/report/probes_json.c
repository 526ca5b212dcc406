#include "view/report/probes_json.h"

#include "analysis/probes/call_trees.h"
#include "view/common_json.h"
#include "view/emit.h"
#include "view/report/probe_notes.h"
#include "view/withholding.h"

static json_t *words_json(const char *text)
{
    return emit_text_or_null(span_of(text));
}

static json_t *value_json(const struct slow_argument *argument)
{
    if (argument->kind == ARGUMENT_NULL || argument->kind == ARGUMENT_WITHHELD)
        return json_null();
    json_t *value = NULL;
    if (argument->kind != ARGUMENT_TEXT && argument->text.size)
        value = json_loadb((const char *)argument->text.data, argument->text.size, JSON_DECODE_ANY,
                           NULL);
    // A ulong above the largest long does not parse as JSON's integer, and is kept exact as text.
    return value ? value : emit_text(argument->text);
}

static json_t *arguments_json(struct span arguments, enum audience audience)
{
    json_t *list = json_array();
    struct reader reader = reader_of(arguments);
    for (struct slow_argument argument; slow_argument_next(&reader, &argument);) {
        json_t *object = json_object();
        emit_field(object, "name", emit_text(argument.name));
        json_t *value = value_json(&argument);
        // The public sees numbers and truth values, but nothing that JSON would hold as text.
        bool is_secret = audience != AUDIENCE_OWNER && json_is_string(value);
        if (is_secret)
            json_decref(value);
        emit_field(object, "value", is_secret ? json_null() : value);
        if (is_secret || argument.kind == ARGUMENT_WITHHELD)
            emit_field(object, "withheld", json_true());
        emit_item(list, object);
    }
    return list;
}

static json_t *slow_calls_json(const struct slow_call *call, enum audience audience)
{
    json_t *list = json_array();
    for (; call; call = call->next) {
        json_t *object = json_object();
        emit_field(object, "duration_ns", emit_number(call->record.duration_ns));
        emit_field(object, "time_ns", emit_number(call->record.time_ns));
        emit_field(object, "thread", emit_number(call->record.thread));
        emit_field(object, "threw", json_boolean(call->record.threw));
        emit_field(object, "arguments", arguments_json(call->record.arguments, audience));
        emit_field(object, "stack", source_stack_json(&call->stack));
        emit_item(list, object);
    }
    return list;
}

static json_t *with_status(json_t *object, uint64_t status)
{
    struct explanation explanation = status_explain((uint32_t)status);
    emit_field(object, "status", words_json(explanation.status));
    emit_field(object, "reason", words_json(explanation.reason));
    emit_field(object, "advice", words_json(explanation.advice));
    return object;
}

static json_t *with_failures(json_t *list, const struct probe_row *row)
{
    for (const struct rejit_error *each = row->failures; each; each = each->next_failure) {
        json_t *object = json_object();
        emit_field(object, "instantiation", emit_text(each->record.instantiation));
        emit_item(list, with_status(object, each->record.status));
    }
    return list;
}

static json_t *notes_json(const struct probe_row *row)
{
    json_t *list = json_array();
    for (size_t i = 0; i < PROBE_NOTE_COUNT; i++)
        if (probe_row_notes(row) >> i & 1)
            emit_item(list, json_string(probe_notes[i].sentence));
    if (row->record.timing == TIMING_SYNCHRONOUS_PART)
        emit_item(list, json_string("The times are of the synchronous part, until it returns."));
    if (row->record.timing == TIMING_TAIL_CALLS)
        emit_item(list, json_string("Counted, not timed: timing would undo its tail calls."));
    if (row->record.gaps & GAP_DEEP)
        emit_item(list, json_string("Counted, not timed: it recurses deeply, and timing might "
                                    "overflow the stack."));
    return list;
}

static json_t *gaps_json(const struct probe_row *row)
{
    json_t *list = json_array();
    for (size_t i = 0; i < PROBE_NOTE_COUNT; i++)
        if (probe_row_notes(row) >> i & 1 && probe_notes[i].word)
            emit_item(list, json_string(probe_notes[i].word));
    return list;
}

static json_t *substitutes_json(const struct probe_row *row)
{
    json_t *list = json_array();
    for (struct span rest = probe_row_substitutes(row); rest.size;)
        emit_item(list, emit_text(span_take_until(&rest, '\n')));
    return list;
}

static void add_figures(json_t *object, const struct probe_row *row)
{
    const struct record_probe *record = &row->record;
    bool is_timed = probe_row_is_timed(row);
    bool has_times = is_timed && record->completed;
    emit_field(object, "calls", emit_number_if(probe_row_is_counted(row), record->calls));
    emit_field(object, "completed", emit_number_if(is_timed, record->completed));
    emit_field(object, "throws", emit_number_if(is_timed, record->throws));
    emit_field(object, "total_ns", emit_number_if(is_timed, record->total_ns));
    emit_field(object, "p50_ns", emit_number_if(has_times, record->p50_ns));
    emit_field(object, "p99_ns", emit_number_if(has_times, record->p99_ns));
    emit_field(object, "max_ns", emit_number_if(has_times, record->max_ns));
}

// NOLINTNEXTLINE(misc-no-recursion): a tree's depth is bounded
static json_t *tree_json(const struct call_node *node, enum audience audience)
{
    const struct record_probe *record = &node->row->record;
    bool is_unprobed = call_node_is_unprobed(node);
    bool is_timed = !is_unprobed && (node->completed || !node->calls);
    struct explanation explanation = is_unprobed ? probe_explain(record) : (struct explanation){0};
    json_t *object = json_object(), *children = json_array();
    emit_field(object, "method", emit_text(visible_name(record->name, audience)));
    emit_field(object, "signature", emit_text_or_null(record->signature));
    emit_field(object, "calls", emit_number_if(!is_unprobed, node->calls));
    emit_field(object, "completed", emit_number_if(!is_unprobed, node->completed));
    emit_field(object, "total_ns", emit_number_if(is_timed, node->total_ns));
    emit_field(object, "self_ns", emit_number_if(is_timed, node->self_ns));
    emit_field(object, "state",
               json_string(probe_state_words[node->calls ? PROBE_APPLIED : record->state]));
    emit_field(object, "status", words_json(explanation.status));
    emit_field(object, "reason", words_json(explanation.reason));
    emit_field(object, "gaps", gaps_json(node->row));
    for (const struct call_node *callee = node->first_callee; callee; callee = callee->next)
        emit_item(children, tree_json(callee, audience));
    emit_field(object, "children", children);
    return object;
}

static json_t *row_json(const struct probe_row *row, enum audience audience)
{
    const struct record_probe *record = &row->record;
    struct explanation explanation = probe_row_explain(row);
    struct buffer advice = {0};
    probe_row_advise(row, &advice);
    if (advice.size && probe_row_substitutes(row).size)
        buffer_append_u8(&advice, ' ');
    probe_row_suggest(row, &advice);
    json_t *object = json_object();
    emit_field(object, "method", emit_text(visible_name(record->name, audience)));
    emit_field(object, "signature", emit_text_or_null(record->signature));
    emit_field(object, "module", emit_text_or_null(record->module));
    emit_field(object, "pid", emit_number(row->pid));
    emit_field(object, "state", json_string(probe_state_words[record->state]));
    emit_field(object, "status", words_json(explanation.status));
    emit_field(object, "reason", words_json(explanation.reason));
    emit_field(object, "advice", advice.failed ? NULL : emit_text_or_null(buffer_span(&advice)));
    emit_field(object, "timing", json_string(probe_timing_words[record->timing]));
    add_figures(object, row);
    emit_field(object, "counts_all_calls",
               probe_row_is_counted(row) ? json_boolean(probe_row_counts_all_calls(row))
                                         : json_null());
    emit_field(object, "gaps", gaps_json(row));
    emit_field(object, "instead", substitutes_json(row));
    emit_field(object, "notes", notes_json(row));
    emit_field(object, "failures", with_failures(json_array(), row));
    emit_field(object, "slow_calls", slow_calls_json(row->slow_calls, audience));
    emit_field(object, "tree", row->tree ? tree_json(row->tree, audience) : json_null());
    buffer_free(&advice);
    return object;
}

static json_t *error_json(const struct rejit_error *error)
{
    const struct record_rejit_error *record = &error->record;
    json_t *object = json_object();
    emit_field(object, "pid", emit_number(error->pid));
    emit_field(object, "time_ns", emit_number(record->time_ns));
    emit_field(object, "method", emit_text_or_null(record->method));
    emit_field(object, "module", emit_text_or_null(record->module));
    emit_field(object, "token", emit_number(record->token));
    emit_field(object, "instantiation", emit_text_or_null(record->instantiation));
    emit_field(object, "foreseen", json_boolean(record->is_foreseen));
    return with_status(object, record->status);
}

void probes_add_json(json_t *object, const struct probes *probes, enum audience audience)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < probes_count(probes); i++)
        emit_item(rows, row_json(probes_row(probes, i), audience));
    emit_field(object, "probes", rows);
    json_t *errors = json_array();
    for (const struct rejit_error *error = probes->errors; error; error = error->next)
        emit_item(errors, error_json(error));
    emit_field(object, "rejit_errors", errors);
}

json_t *probes_failures_json(const struct probes *probes)
{
    json_t *list = json_array();
    for (size_t i = 0; i < probes_count(probes); i++)
        (void)with_failures(list, probes_row(probes, i));
    return list;
}

json_t *probes_unmatched_json(const struct probes *probes)
{
    json_t *list = json_array();
    for (const struct unmatched_pattern *each = probes->unmatched; each; each = each->next) {
        json_t *near = json_array();
        for (size_t i = 0; i < each->near.count; i++)
            emit_item(near, words_json(each->near.names[i]));
        json_t *object = json_object();
        emit_field(object, "pattern", emit_text(each->text));
        emit_field(object, "near", near);
        emit_item(list, object);
    }
    return list;
}
