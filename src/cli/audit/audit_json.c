// The JSON forms of an audit: the whole of it, or one violation to a line.
#include "cli/audit/audit_forms.h"
#include "view/common_json.h"
#include "view/emit.h"

static json_t *audit_site_json(const struct audit_fact *fact, const struct source_frame *place)
{
    if (!fact->site.size)
        return json_null();
    json_t *object = json_object();
    emit_field(object, "method", emit_text(fact->site));
    emit_field(object, "module", emit_text(fact->module));
    emit_field(object, "file", emit_text_or_null(place->file));
    emit_field(object, "line", emit_number_if(place->line, place->line));
    source_frame_add_doubt_json(object, place);
    return object;
}

static json_t *violation_json(const struct audit_violation *violation)
{
    json_t *object = json_object();
    emit_field(object, "rule", json_string(audit_rule_texts[violation->rule].name));
    emit_field(object, "site", audit_site_json(&violation->fact, &violation->place));
    emit_field(object, "method", emit_text_or_null(violation->method));
    emit_field(object, "detail", emit_text(violation->detail));
    emit_field(object, "generator", emit_text_or_null(violation->fact.generator));
    emit_field(object, "count", emit_number(violation->count));
    emit_field(object, "reason", emit_text(violation->reason));
    return object;
}

static json_t *entry_json(const struct audit_entry *entry)
{
    if (entry->fact.kind != FACT_BYTES)
        return emit_text(entry->fact.subject);
    json_t *object = json_object();
    emit_field(object, "name", emit_text(entry->fact.subject));
    emit_field(object, "sha256", emit_text_or_null(entry->fact.sha256));
    emit_field(object, "size", emit_number_if(entry->size, entry->size));
    return object;
}

static json_t *entries_json(const struct audit_group *group, enum fact_kind kind)
{
    json_t *list = json_array();
    for (const struct audit_entry *entry = group->entries; entry; entry = entry->next)
        if (entry->fact.kind == kind)
            emit_item(list, entry_json(entry));
    return list;
}

static json_t *group_json(const struct audit_group *group)
{
    json_t *object = json_object();
    emit_field(object, "site", audit_site_json(&group->fact, &group->place));
    emit_field(object, "generator", emit_text(group->fact.generator));
    emit_field(object, "dynamic_methods", emit_number(group->dynamic_methods));
    emit_field(object, "emitted_assemblies", emit_number(group->emitted_assemblies));
    emit_field(object, "assembly_methods", emit_number(group->assembly_methods));
    emit_field(object, "stubs", emit_number(group->stubs));
    emit_field(object, "calls", entries_json(group, FACT_CALLS));
    emit_field(object, "assemblies", entries_json(group, FACT_BYTES));
    emit_field(object, "native", entries_json(group, FACT_NATIVE));
    return object;
}

static json_t *gaps_json(const struct audit_gaps *gaps, unsigned allowed)
{
    json_t *list = json_array();
    for (unsigned kind = 0; kind < GAP_KIND_COUNT; kind++) {
        if (!(gaps->found & GAP_BIT(kind)))
            continue;
        json_t *object = json_object();
        emit_field(object, "kind", json_string(gap_words[kind]));
        emit_field(object, "detail", emit_text(span_of(gaps->details[kind])));
        emit_field(object, "allowed", json_boolean(allowed & GAP_BIT(kind)));
        emit_item(list, object);
    }
    return list;
}

void audit_as_json(const struct audit *audit, const struct audit_judge *judge, struct buffer *out)
{
    emit_begin();
    json_t *violations = json_array();
    for (size_t i = 0; i < audit_violation_count(judge); i++)
        emit_item(violations, violation_json(&audit_violations(judge)[i]));
    json_t *inventory = json_array();
    for (size_t i = 0; i < audit_group_count(audit); i++)
        emit_item(inventory, group_json(audit_group_at(audit, i)));
    json_t *object = json_object();
    emit_field(object, "violations", violations);
    emit_field(object, "gaps", gaps_json(&audit->gaps, judge->allowed_gaps));
    emit_field(object, "inventory", inventory);
    emit_line(out, object);
}

void audit_violation_as_json_line(const struct audit_violation *violation, struct buffer *out)
{
    emit_begin();
    emit_line(out, violation_json(violation));
}
