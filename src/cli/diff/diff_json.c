// The JSON form of a diff.
#include "cli/diff/diff_forms.h"
#include "view/common_json.h"
#include "view/emit.h"
#include "view/findings/findings_json.h"

static json_t *cost_json(struct cost cost)
{
    return cost_add_json(json_object(), cost);
}

static json_t *side_json(const struct diff_side *side)
{
    json_t *object = cost_json((struct cost){
        .compilations = side->totals[MEASURE_COMPILATIONS],
        .jit_ns = side->totals[MEASURE_JIT_TIME],
        .code_bytes = side->totals[MEASURE_CODE_BYTES],
    });
    emit_field(object, "dynamic", emit_number(side->totals[MEASURE_DYNAMIC]));
    emit_field(object, "assemblies", emit_number(side->totals[MEASURE_ASSEMBLIES]));
    emit_field(object, "memory_bytes", emit_number(side->totals[MEASURE_MEMORY]));
    emit_field(object, "not_counted", cost_json(side->left_out));
    emit_field(object, "recording", emit_text(span_of(side->path)));
    emit_field(object, "processes", emit_number(side->survey.process_count));
    emit_field(object, "complete", json_boolean(!side->has_gaps));
    return object;
}

static json_t *budgets_json(const struct diff *diff)
{
    json_t *list = json_array();
    for (size_t i = 0; i < diff->rules.budget_count; i++) {
        const struct budget *budget = &diff->rules.budgets[i];
        uint64_t allowed = diff_allowed(diff, budget);
        json_t *object = json_object();
        emit_field(object, "name", json_string(measure_words[budget->measure]));
        emit_field(object, "limit", emit_text(span_of(budget->text)));
        emit_field(object, "allowed", emit_number(allowed < INT64_MAX ? allowed : INT64_MAX));
        emit_field(object, "actual", emit_number(diff->b.totals[budget->measure]));
        emit_field(object, "exceeded", json_boolean(diff_exceeds(diff, budget)));
        emit_item(list, object);
    }
    return list;
}

static void add_origin(json_t *object, bool has_site, const struct origin *origin)
{
    emit_field(object, "site", origin_site_json(has_site ? origin : NULL));
    emit_field(object, "generator", emit_text_or_null(origin->generator_name));
}

static json_t *changed_findings_json(const struct diff *diff)
{
    size_t count = 0;
    const struct diff_finding *findings = diff_findings(diff, &count);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        const struct site_row *row = findings[i].row;
        const struct finding finding = finding_of(row, AUDIENCE_OWNER);
        json_t *object = json_object();
        emit_field(object, "change", json_string(findings[i].is_new ? "new" : "resolved"));
        emit_field(object, "kind", json_string(finding_words[findings[i].kind]));
        add_origin(object, row->has_site, &row->origin);
        finding_add_words_json(object, &finding);
        emit_item(list, object);
    }
    return list;
}

static json_t *rows_json(const struct buffer *rows)
{
    size_t count = 0;
    const struct diff_row *row = diff_rows(rows, &count);
    json_t *list = json_array();
    for (; count; count--, row++) {
        json_t *object = json_object();
        emit_field(object, "change", json_string(change_words[row->change]));
        if (row->site)
            add_origin(object, row->site->has_site, &row->site->origin);
        else
            emit_field(object, "name", emit_text_or_null(row->name));
        emit_field(object, "a", cost_json(row->a));
        emit_field(object, "b", cost_json(row->b));
        emit_field(object, "time_is_noise",
                   json_boolean(diff_is_noise(row->a.jit_ns, row->b.jit_ns)));
        emit_item(list, object);
    }
    return list;
}

static json_t *warnings_json(const struct diff *diff)
{
    struct buffer warnings = {0};
    diff_append_warnings(diff, &warnings);
    json_t *list = warnings.failed ? NULL : json_array();
    for (struct span rest = buffer_span(&warnings); list && rest.size;)
        emit_item(list, emit_text(span_take_until(&rest, 0)));
    buffer_free(&warnings);
    return list;
}

void diff_as_json(const struct diff *diff, struct buffer *out)
{
    static const char *const verdicts[] = {
        [DIFF_UNJUDGED] = "not-judged",
        [DIFF_PASS] = "pass",
        [DIFF_FAIL] = "fail",
        [DIFF_INCOMPLETE] = "incomplete",
    };
    struct buffer reasons = {0};
    diff_append_reasons(diff, &reasons);
    emit_begin();
    json_t *object = json_object();
    emit_field(object, "verdict", json_string(verdicts[diff->verdict]));
    emit_field(object, "reason", emit_taken_text(&reasons));
    emit_field(object, "a", side_json(&diff->a));
    emit_field(object, "b", side_json(&diff->b));
    emit_field(object, "time_is_noise",
               json_boolean(diff_is_noise(diff->a.totals[MEASURE_JIT_TIME],
                                          diff->b.totals[MEASURE_JIT_TIME])));
    emit_field(object, "budgets", budgets_json(diff));
    emit_field(object, "findings", changed_findings_json(diff));
    emit_field(object, "sites", rows_json(&diff->sites));
    emit_field(object, "assemblies", rows_json(&diff->assemblies));
    emit_field(object, "warnings", warnings_json(diff));
    emit_line(out, object);
}
