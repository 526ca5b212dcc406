#include "view/report/report_json.h"

#include "analysis/common/words.h"
#include "view/common_json.h"
#include "view/cpu.h"
#include "view/emit.h"
#include "view/findings/findings_json.h"
#include "view/phases.h"
#include "view/remedies.h"
#include "view/report/probes_json.h"
#include "view/withholding.h"

static json_t *totals_json(const struct report_data *data)
{
    const struct totals *totals = &data->totals;
    struct cost sum = totals_sum(totals);
    json_t *object = cost_add_json(json_object(), sum);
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
        json_t *object = cost_add_json(json_object(), totals->kinds[kind]);
        emit_field(object, "live_code_bytes", emit_number(totals_live_bytes(totals, kind)));
        emit_field(kinds, kind_words[kind], object);
    }
    return kinds;
}

static json_t *row_json(const struct cost_row *row)
{
    json_t *object = json_object();
    emit_field(object, "name", emit_text_or_null(row->name));
    emit_field(cost_add_json(object, row->cost), "blocking_ns", emit_number(row->cost.blocking_ns));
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

// The name of a family has its digits folded, so the pattern at the end of a regex's name can no
// longer be told apart. The public therefore gets no families.
static json_t *families_json(const struct cost_table *families, enum audience audience)
{
    if (audience != AUDIENCE_OWNER)
        return json_null();
    json_t *list = json_array();
    for (size_t i = 0; i < cost_table_count(families); i++)
        emit_item(list, row_json(cost_table_at(families, i)));
    return list;
}

static json_t *memory_json(const struct memory *memory)
{
    json_t *list = json_array();
    for (size_t i = 0; i < memory_count(memory); i++) {
        const struct memory_sample *sample = &memory_samples(memory)[i];
        json_t *object = json_object();
        emit_field(object, "pid", emit_number(sample->pid));
        emit_field(object, "time_ns", emit_number(sample->time_ns));
        emit_field(object, "resident_bytes", emit_number(sample->resident_bytes));
        emit_field(object, "live_code_bytes", emit_number(sample->live_code_bytes));
        emit_item(list, object);
    }
    return list;
}

static json_t *methods_json(const struct costliest *costliest, enum audience audience)
{
    json_t *list = json_array();
    for (size_t i = 0; i < costliest->count; i++) {
        const struct costly_method *method = &costliest->methods[i];
        json_t *object = json_object();
        emit_field(object, "id", emit_number(method->id));
        emit_field(object, "name", emit_text(visible_name(buffer_span(&method->name), audience)));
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
                       cost_add_json(json_object(), data->tiers.costs[tier]));
    return tiers;
}

static json_t *reasons_json(const struct report_data *data)
{
    enum compilation_reason order[WHY_COUNT];
    size_t count = reasons_rank(&data->reasons, order);
    json_t *list = count ? json_array() : json_null();
    for (size_t i = 0; i < count; i++) {
        const struct reason_sum *sum = &data->reasons.sums[order[i]];
        json_t *object = json_object();
        emit_field(object, "reason", json_string(reason_words[order[i]]));
        emit_field(cost_add_json(object, sum->cost), "blocking_ns",
                   emit_number(sum->cost.blocking_ns));
        emit_field(object, "can_save_ns",
                   emit_number(reason_is_curable(order[i]) ? sum->cost.blocking_ns : 0));
        emit_field(object, "remedy", json_string(reason_remedy(order[i], data->survey.features)));
        emit_field(object, "assemblies", assemblies_json(&sum->assemblies));
        emit_item(list, object);
    }
    return list;
}

static json_t *timeline_json(const struct timeline *timeline)
{
    json_t *buckets = json_array();
    for (size_t i = 0; i < timeline->count; i++)
        emit_item(buckets, cost_add_json(json_object(), timeline->buckets[i]));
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

json_t *collections_json(const struct collections *collections)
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

static json_t *processes_json(const struct report_data *data, enum audience audience)
{
    json_t *list = json_array();
    for (const struct process_summary *each = data->survey.processes; each; each = each->next) {
        const struct process_phases *phases = phases_at(&data->phases, json_array_size(list));
        json_t *object = json_object();
        emit_field(object, "pid", emit_number(each->pid));
        emit_field(object, "command",
                   each->described ? command_json(visible_command(each->command, audience))
                                   : json_null());
        emit_field(object, "runtime", emit_text_or_null(each->runtime));
        emit_field(object, "start_ns", emit_number(each->start_ns));
        emit_field(object, "end_ns", emit_number(each->end_ns));
        emit_field(object, "compilations", emit_number(each->compilations));
        emit_field(object, "attached", json_boolean(each->features & FEATURE_ATTACHED));
        emit_field(object, "detached", json_boolean(each->detached));
        emit_field(object, "detail_from_ns",
                   emit_number_if(each->detail_from_ns, each->detail_from_ns));
        emit_field(object, "orderly_exit", json_boolean(each->orderly_exit));
        emit_field(object, "start", phases_start_json(phases));
        emit_field(object, "warm_up", phases_warm_up_json(phases));
        // Without its arguments a command is mostly "dotnet", so the entry assembly tells what ran.
        if (audience != AUDIENCE_OWNER)
            emit_field(object, "entry", emit_text_or_null(each->entry));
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

json_t *report_json(const struct report *report, enum audience audience)
{
    const struct report_data *data = &report->data;
    json_t *object = json_object();
    emit_field(object, "recording", emit_text(span_of(report->recording)));
    emit_field(object, "totals", totals_json(data));
    emit_field(object, "findings", findings_json(&data->findings, audience));
    emit_field(object, "sites", findings_sites_json(&data->findings));
    probes_add_json(object, &data->probes, audience);
    emit_field(object, "cpu", cpu_json(&data->cpu));
    emit_field(object, "memory", memory_json(&data->memory));
    emit_field(object, "kinds", kinds_json(&data->totals));
    emit_field(object, "assemblies", assemblies_json(&data->assemblies));
    emit_field(object, "methods", methods_json(&data->costliest, audience));
    emit_field(object, "families", families_json(&data->families, audience));
    emit_field(object, "tiers", tiers_json(data));
    emit_field(object, "reasons", reasons_json(data));
    emit_field(object, "timeline", timeline_json(&data->timeline));
    emit_field(object, "collections", collections_json(&data->collections));
    emit_field(object, "forced_collections", forced_json(&data->collections));
    emit_field(object, "modules", modules_json(&data->modules));
    emit_field(object, "processes", processes_json(data, audience));
    emit_field(object, "dropped_processes", emit_number(data->survey.dropped_processes));
    emit_field(object, "warnings", warnings_json(&data->survey));
    return object;
}
