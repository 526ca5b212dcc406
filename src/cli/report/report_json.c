#include "analysis/common/words.h"
#include "cli/probe/probe_forms.h"
#include "cli/report/report_findings.h"
#include "cli/report/report_memory.h"
#include "export/emit.h"

json_t *report_with_cost(json_t *object, struct cost cost)
{
    emit_field(object, "compilations", emit_number(cost.compilations));
    emit_field(object, "jit_ns", emit_number(cost.jit_ns));
    emit_field(object, "code_bytes", emit_number(cost.code_bytes));
    return object;
}

static json_t *totals_json(const struct report_data *data)
{
    const struct totals *totals = &data->totals;
    struct cost sum = totals_sum(totals);
    json_t *object = report_with_cost(json_object(), sum);
    emit_field(object, "live_code_bytes", emit_number(totals_all_live_bytes(totals)));
    emit_field(object, "blocking_ns", emit_number(sum.blocking_ns));
    emit_field(object, "background_ns", emit_number(sum.jit_ns - sum.blocking_ns));
    emit_field(object, "dynamic", emit_number(totals->kinds[KIND_DYNAMIC].compilations));
    emit_field(object, "stubs", emit_number(totals->kinds[KIND_STUB].compilations));
    emit_field(object, "failed", emit_number(totals->statuses[STATUS_FAILED]));
    emit_field(object, "unfinished", emit_number(totals->statuses[STATUS_UNFINISHED]));
    emit_field(object, "discarded", emit_number(totals->discarded));
    emit_field(object, "earlier", emit_number(totals->earlier));
    emit_field(object, "lost", emit_number(data->survey.lost_compilations));
    return object;
}

static json_t *kinds_json(const struct totals *totals)
{
    json_t *kinds = json_object();
    for (enum compilation_kind kind = 0; kind < KIND_COUNT; kind++) {
        json_t *object = report_with_cost(json_object(), totals->kinds[kind]);
        emit_field(object, "live_code_bytes", emit_number(totals_live_bytes(totals, kind)));
        emit_field(kinds, kind_words[kind], object);
    }
    return kinds;
}

static json_t *row_json(const struct cost_row *row)
{
    json_t *object = json_object();
    emit_field(object, "name", emit_text_or_null(row->name));
    emit_field(report_with_cost(object, row->cost), "blocking_ns",
               emit_number(row->cost.blocking_ns));
    return object;
}

static json_t *assemblies_json(const struct cost_table *assemblies)
{
    json_t *list = json_array();
    for (size_t i = 0; i < cost_table_count(assemblies); i++) {
        const struct cost_row *row = cost_table_at(assemblies, i);
        json_t *object = row_json(row);
        json_t *ready_to_run = json_boolean(row->marks & ASSEMBLY_READY_TO_RUN);
        emit_field(object, "ready_to_run", row->name.size ? ready_to_run : json_null());
        emit_item(list, object);
    }
    return list;
}

static json_t *families_json(const struct cost_table *families)
{
    json_t *list = json_array();
    for (size_t i = 0; i < cost_table_count(families); i++)
        emit_item(list, row_json(cost_table_at(families, i)));
    return list;
}

static json_t *methods_json(const struct costliest *costliest)
{
    json_t *list = json_array();
    for (size_t i = 0; i < costliest->count; i++) {
        const struct costly_method *method = &costliest->methods[i];
        json_t *object = json_object();
        emit_field(object, "id", emit_number(method->id));
        emit_field(object, "name", emit_text(buffer_span(&method->name)));
        emit_field(object, "signature", emit_text_or_null(buffer_span(&method->signature)));
        emit_field(object, "module", emit_text_or_null(buffer_span(&method->module)));
        emit_field(object, "jit_ns", emit_number(method->jit_ns));
        emit_field(object, "code_bytes", emit_number_if(method->has_code, method->code_bytes));
        emit_item(list, object);
    }
    return list;
}

static json_t *tiers_json(const struct report_data *data)
{
    if (!(data->survey.features & FEATURE_TIERS))
        return json_null();
    json_t *tiers = json_object();
    for (size_t tier = 0; tier < TIER_COUNT; tier++)
        if (data->tiers.costs[tier].compilations)
            emit_field(tiers, tier_words[tier],
                       report_with_cost(json_object(), data->tiers.costs[tier]));
    return tiers;
}

static json_t *timeline_json(const struct timeline *timeline)
{
    json_t *buckets = json_array();
    for (size_t i = 0; i < timeline->count; i++)
        emit_item(buckets, report_with_cost(json_object(), timeline->buckets[i]));
    json_t *object = json_object();
    emit_field(object, "start_ns", emit_number(timeline->start_ns));
    emit_field(object, "bucket_ns", emit_number(timeline_bucket_ns(timeline)));
    emit_field(object, "buckets", buckets);
    return object;
}

static json_t *forced_json(const struct collections *collections)
{
    if (!collections->forced)
        return json_null();
    json_t *object = json_object();
    emit_field(object, "count", emit_number(collections->forced));
    emit_field(object, "pause_ns", emit_number(collections->forced_pause_ns));
    return object;
}

static json_t *collections_json(const struct collections *collections)
{
    json_t *object = json_object();
    emit_field(object, "gen0", emit_number(collections->by_generation[0]));
    emit_field(object, "gen1", emit_number(collections->by_generation[1]));
    emit_field(object, "gen2", emit_number(collections->by_generation[2]));
    return object;
}

static json_t *modules_json(const struct modules *modules)
{
    json_t *list = json_array();
    for (const struct module_row *row = modules->rows; row; row = row->next) {
        json_t *object = json_object();
        emit_field(object, "pid", emit_number(row->pid));
        emit_field(object, "name", emit_text_or_null(row->name));
        emit_field(object, "path", emit_text_or_null(row->path));
        emit_field(object, "source", json_string(source_word(row->flags)));
        emit_field(object, "collectible", json_boolean(row->flags & IMAGE_COLLECTIBLE));
        emit_field(object, "ready_to_run", json_boolean(row->flags & IMAGE_READY_TO_RUN));
        emit_field(object, "loads", emit_number(row->loads));
        emit_field(object, "unloads", emit_number(row->unloads));
        emit_item(list, object);
    }
    return list;
}

static json_t *command_json(struct span command)
{
    json_t *list = json_array();
    for (size_t offset = 0; offset < command.size;) {
        size_t size = strnlen((const char *)command.data + offset, command.size - offset);
        emit_item(list, emit_text((struct span){command.data + offset, size}));
        offset += size + 1;
    }
    return list;
}

static json_t *processes_json(const struct survey *survey)
{
    json_t *list = json_array();
    for (const struct process_summary *each = survey->processes; each; each = each->next) {
        json_t *object = json_object();
        emit_field(object, "pid", emit_number(each->pid));
        emit_field(object, "command", each->described ? command_json(each->command) : json_null());
        emit_field(object, "runtime", emit_text_or_null(each->runtime));
        emit_field(object, "start_ns", emit_number(each->start_ns));
        emit_field(object, "end_ns", emit_number(each->end_ns));
        emit_field(object, "compilations", emit_number(each->compilations));
        emit_field(object, "attached", json_boolean(each->features & FEATURE_ATTACHED));
        emit_field(object, "detached", json_boolean(each->detached));
        emit_field(object, "detail_from_ns",
                   emit_number_if(each->detail_from_ns, each->detail_from_ns));
        emit_field(object, "orderly_exit", json_boolean(each->orderly_exit));
        emit_item(list, object);
    }
    return list;
}

static json_t *warnings_json(const struct survey *survey)
{
    json_t *list = json_array();
    for (const struct warning *warning = survey->warnings; warning; warning = warning->next)
        emit_item(list, emit_text(span_of(warning->text)));
    return list;
}

json_t *report_json(const struct report *report)
{
    const struct report_data *data = &report->data;
    json_t *object = json_object();
    emit_field(object, "recording", emit_text(span_of(report->recording)));
    emit_field(object, "totals", totals_json(data));
    emit_field(object, "findings", report_findings_json(&data->findings));
    emit_field(object, "sites", report_sites_json(&data->findings));
    probes_add_json(&data->probes, object);
    emit_field(object, "memory", report_memory_json(&data->memory));
    emit_field(object, "kinds", kinds_json(&data->totals));
    emit_field(object, "assemblies", assemblies_json(&data->assemblies));
    emit_field(object, "methods", methods_json(&data->costliest));
    emit_field(object, "families", families_json(&data->families));
    emit_field(object, "tiers", tiers_json(data));
    emit_field(object, "timeline", timeline_json(&data->timeline));
    emit_field(object, "collections", collections_json(&data->collections));
    emit_field(object, "forced_collections", forced_json(&data->collections));
    emit_field(object, "modules", modules_json(&data->modules));
    emit_field(object, "processes", processes_json(&data->survey));
    emit_field(object, "dropped_processes", emit_number(data->survey.dropped_processes));
    emit_field(object, "warnings", warnings_json(&data->survey));
    return object;
}

void report_as_json(const struct report *report, struct buffer *out)
{
    emit_begin();
    emit_line(out, report_json(report));
}
