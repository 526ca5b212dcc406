#include "view/findings/findings_json.h"

#include "view/common_json.h"
#include "view/cpu.h"
#include "view/emit.h"
#include "view/findings/holding.h"

static void add_site(json_t *object, const struct site_row *row)
{
    emit_field(object, "pid", emit_number(row->process.pid));
    emit_field(object, "site", origin_site_json(row->has_site ? &row->origin : NULL));
    emit_field(object, "generator", emit_text_or_null(row->origin.generator_name));
}

void finding_add_words_json(json_t *object, const struct finding *finding)
{
    struct buffer evidence = {0};
    struct buffer advice = {0};
    finding_append_evidence(finding, &evidence);
    finding_append_advice(finding, &advice);
    emit_field(object, "evidence", emit_taken_text(&evidence));
    emit_field(object, "advice", emit_taken_text(&advice));
}

static json_t *lesser_kinds_json(const struct site_row *row)
{
    json_t *list = json_array();
    for (size_t kind = row->kind + 1; kind < FINDING_KINDS; kind++)
        if (row->kinds & KIND_BIT(kind))
            emit_item(list, json_string(finding_words[kind]));
    return list;
}

static json_t *held_by_json(const struct site_row *row)
{
    if (!holding_is_known(row))
        return json_null();
    struct buffer root = {0};
    holding_append_root(row, &root);
    json_t *path = json_array();
    for (struct reader steps = reader_of(holding_path(row)); reader_left(&steps);)
        emit_item(path, emit_text(reader_counted(&steps)));
    json_t *object = json_object();
    emit_field(object, "root", emit_taken_text(&root));
    emit_field(object, "path", path);
    emit_field(object, "retained_bytes",
               emit_number(row->holder ? row->retained_bytes : row->harm.held_bytes));
    emit_field(object, "is_estimate", json_boolean(!row->holder));
    return object;
}

static json_t *other_sites_json(const struct site_row *row)
{
    json_t *list = json_array();
    for (size_t i = 0; i < row->other_site_count && i < COUNT_OF(row->other_sites); i++)
        emit_item(list, site_json(&row->other_sites[i]->origin.site));
    return list;
}

static void add_harm(json_t *object, const struct harm *harm)
{
    emit_field(object, "memory_bytes", emit_number(harm->held_bytes));
    emit_field(object, "memory_is_estimate", json_boolean(!harm->is_measured));
}

static json_t *finding_json(const struct finding *finding)
{
    const struct site_row *row = &finding->row;
    const struct creator_stats *stats = &row->stats;
    struct finding_size size = finding_size(finding);
    uint64_t hashed = stats->hashed_methods;
    uint64_t example = site_row_example(row);
    json_t *object = json_object();
    emit_field(object, "kind", json_string(finding_words[row->kind]));
    emit_field(object, "also", lesser_kinds_json(row));
    add_site(object, row);
    emit_field(object, "caller", row->has_caller ? site_json(&row->caller) : json_null());
    emit_field(object, "call", emit_text_or_null(row->origin.call));
    emit_field(object, "other_sites", other_sites_json(row));
    emit_field(object, "held_by", held_by_json(row));
    add_harm(object, &row->harm);
    emit_field(object, "memory_bytes_per_minute", emit_number(row->harm.bytes_per_minute));
    emit_field(object, "earlier",
               emit_number(row->verdict.kind == FINDING_LEAK ? row->verdict.earlier : 0));
    emit_field(object, "count", emit_number(size.count));
    emit_field(object, "live", emit_number(size.live));
    emit_field(object, "unit", json_string(size.unit));
    finding_add_words_json(object, finding);
    emit_field(object, "jit_ns", emit_number(stats->jit_ns));
    emit_field(object, "live_code_bytes", emit_number(creator_stats_live_bytes(stats)));
    emit_field(
        object, "bodies",
        emit_number_if(hashed && row->knows_bodies, sketch_distinct(&stats->bodies, hashed)));
    emit_field(object, "shapes", emit_number_if(hashed, sketch_distinct(&stats->shapes, hashed)));
    emit_field(object, "pattern", emit_text_or_null(finding->pattern));
    emit_field(object, "example", emit_number_if(example, example));
    return object;
}

json_t *findings_json(const struct findings *findings, enum audience audience)
{
    json_t *list = json_array();
    size_t position = 0;
    for (const struct site_row *row = NULL; (row = findings_next(findings, &position));) {
        const struct finding finding = finding_of(row, audience);
        emit_item(list, finding_json(&finding));
    }
    return list;
}

json_t *findings_sites_json(const struct findings *findings)
{
    json_t *list = json_array();
    for (size_t i = 0; i < findings_row_count(findings); i++) {
        const struct site_row *row = findings_row(findings, i);
        if (site_row_is(row, FINDING_OF_PROCESS))
            continue;
        json_t *object = json_object();
        add_site(object, row);
        emit_field(object, "compilations", emit_number(row->stats.compilations));
        emit_field(object, "live", emit_number(population_live(&row->stats.methods)));
        emit_field(object, "jit_ns", emit_number(row->stats.jit_ns));
        emit_field(object, "code_bytes", emit_number(row->stats.code_bytes));
        emit_field(object, "assemblies", emit_number(row->stats.modules.made));
        emit_field(object, "types", emit_number(creator_stats_types(&row->stats)));
        emit_field(object, "emit_ns", emit_number(row->stats.emit_ns));
        cpu_add_site_json(object, row);
        add_harm(object, &row->harm);
        emit_field(object, "verdict",
                   row->kinds ? json_string(finding_words[row->kind]) : json_null());
        emit_item(list, object);
    }
    return list;
}
