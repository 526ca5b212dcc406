#include "view/methods/method_row.h"

#include "view/common_json.h"
#include "view/emit.h"

bool method_row_open(struct method_row *row, const struct event *recorded,
                     const struct record_body *body, enum audience audience)
{
    *row = (struct method_row){
        .audience = audience,
        .event = *recorded,
        .compiled = &row->record.compilation,
        .origin = sites_origin(recorded->sites, recorded->record->compilation.creator),
        .record = *recorded->record,
        .recorded_il = body ? body->il : (struct span){0},
    };
    row->event.record = &row->record;
    withhold_from_compilation(&row->record.compilation, audience);
    bool is_open = visible_body_open(&row->visible, recorded, body, audience);
    row->body = row->visible.body;
    row->hides_code = row->visible.hides_code;
    row->hides_il = row->visible.hides_il;
    return is_open;
}

void method_row_close(struct method_row *row)
{
    visible_body_close(&row->visible);
}

struct diagnosis method_row_diagnose(const struct method_row *row)
{
    bool has_failed = row->compiled->status == STATUS_FAILED;
    if (!row->body && !has_failed)
        return (struct diagnosis){0};
    if (!row->body)
        return (struct diagnosis){.message = "Its IL was not recorded."};
    struct record_body body = *row->body;
    body.il = row->recorded_il;
    if (has_failed)
        return diagnosis_of(&body);
    struct diagnosis diagnosis = diagnosis_of_accepted(&body);
    return diagnosis_applies(&diagnosis, row->compiled) ? diagnosis : (struct diagnosis){0};
}

json_t *method_row_uses_json(const struct method_row *row, const struct token_table *tokens,
                             enum token_kind kind)
{
    struct buffer used = {0};
    token_table_list(tokens, row->recorded_il, kind, false, &used);
    json_t *list = used.failed ? NULL : json_array();
    const struct body_token *const *items = (const struct body_token *const *)used.data;
    for (size_t i = 0; list && i < used.size / sizeof(const struct body_token *); i++)
        emit_item(list, emit_text(items[i]->text));
    buffer_free(&used);
    return list;
}

static json_t *read_uses(const struct method_row *row, enum token_kind kind)
{
    if (!row->body || row->body->flags & BODY_IL_ONLY)
        return json_null();
    struct token_table tokens = {0};
    json_t *list =
        token_table_read(&tokens, row->body) ? method_row_uses_json(row, &tokens, kind) : NULL;
    token_table_free(&tokens);
    return list;
}

json_t *method_row_calls_json(const struct method_row *row)
{
    return read_uses(row, TOKEN_METHOD);
}

json_t *method_row_strings_json(const struct method_row *row)
{
    return row->audience == AUDIENCE_OWNER ? read_uses(row, TOKEN_STRING) : json_null();
}

void method_row_add_stacks_json(json_t *object, const struct method_row *row)
{
    struct sites *sites = row->event.sites;
    emit_field(object, "creator_stack",
               source_stack_json(sites_stack(sites, row->compiled->creator)));
    emit_field(object, "jit_stack",
               source_stack_json(sites_stack(sites, row->compiled->jit_stack)));
}
