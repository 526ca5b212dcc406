#include "cli/common/stack_forms.h"
#include "cli/report/report_findings.h"
#include "cli/report/report_wording.h"
#include "export/emit.h"

static void add_site(json_t *object, const struct site_row *row)
{
    emit_field(object, "pid", emit_number(row->process.pid));
    emit_field(object, "site", origin_site_json(row->has_site ? &row->origin : NULL));
    emit_field(object, "generator", emit_text_or_null(row->origin.generator_name));
}

static json_t *words_json(const struct site_row *row,
                          void (*word)(const struct site_row *, struct buffer *))
{
    struct buffer text = {0};
    word(row, &text);
    return emit_taken_text(&text);
}

static json_t *lesser_kinds_json(const struct site_row *row)
{
    json_t *list = json_array();
    for (size_t kind = row->kind + 1; kind < FINDING_KINDS; kind++)
        if (row->kinds & KIND_BIT(kind))
            emit_item(list, json_string(finding_words[kind]));
    return list;
}

static json_t *finding_json(const struct site_row *row)
{
    const struct creator_stats *stats = &row->stats;
    struct finding_size size = report_finding_size(row);
    uint64_t hashed = stats->hashed_methods;
    uint64_t example = site_row_example(row);
    json_t *object = json_object();
    emit_field(object, "kind", json_string(finding_words[row->kind]));
    emit_field(object, "also", lesser_kinds_json(row));
    add_site(object, row);
    emit_field(object, "count", emit_number(size.count));
    emit_field(object, "live", emit_number(size.live));
    emit_field(object, "unit", json_string(size.unit));
    emit_field(object, "evidence", words_json(row, report_evidence));
    emit_field(object, "advice", words_json(row, report_advice));
    emit_field(object, "jit_ns", emit_number(stats->jit_ns));
    emit_field(object, "live_code_bytes", emit_number(creator_stats_live_bytes(stats)));
    emit_field(object, "bodies", emit_number_if(hashed, sketch_distinct(&stats->bodies, hashed)));
    emit_field(object, "shapes", emit_number_if(hashed, sketch_distinct(&stats->shapes, hashed)));
    emit_field(object, "pattern", emit_text_or_null(span_of(stats->pattern)));
    emit_field(object, "example", emit_number_if(example, example));
    return object;
}

json_t *report_findings_json(const struct findings *findings)
{
    json_t *list = json_array();
    size_t position = 0;
    for (const struct site_row *row = NULL; (row = findings_next(findings, &position));)
        emit_item(list, finding_json(row));
    return list;
}

json_t *report_sites_json(const struct findings *findings)
{
    json_t *list = json_array();
    for (size_t i = 0; i < findings_row_count(findings); i++) {
        const struct site_row *row = findings_row(findings, i);
        if (row->kind == FINDING_SLOW_START)
            continue;
        json_t *object = json_object();
        add_site(object, row);
        emit_field(object, "compilations", emit_number(row->stats.compilations));
        emit_field(object, "live", emit_number(population_live(&row->stats.methods)));
        emit_field(object, "jit_ns", emit_number(row->stats.jit_ns));
        emit_field(object, "code_bytes", emit_number(row->stats.code_bytes));
        emit_field(object, "assemblies", emit_number(row->stats.modules.made));
        emit_field(object, "verdict",
                   row->kinds ? json_string(finding_words[row->kind]) : json_null());
        emit_item(list, object);
    }
    return list;
}
