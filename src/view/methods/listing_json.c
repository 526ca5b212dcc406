#include "view/methods/listing_json.h"

#include "view/emit.h"
#include "view/methods/il_text.h"

#include <math.h>
#include <stdlib.h>

static json_t *token_json(const struct token_table *tokens, uint32_t token)
{
    struct buffer text = {0};
    token_table_describe(tokens, token, &text);
    return emit_taken_text(&text);
}

static json_t *target_json(const struct instruction *instruction, size_t index)
{
    struct buffer text = {0};
    il_append_label(&text, instruction_target(instruction, index));
    return emit_taken_text(&text);
}

static json_t *cases_json(const struct instruction *instruction)
{
    json_t *list = json_array();
    for (size_t i = 0; i < instruction_target_count(instruction); i++)
        emit_item(list, target_json(instruction, i));
    return list;
}

static json_t *real_json(const struct instruction *instruction)
{
    struct buffer text = {0};
    il_append_real(&text, instruction);
    double value = strtod(buffer_text(&text), NULL);
    if (text.failed || !isfinite(value))
        return emit_taken_text(&text);
    buffer_free(&text);
    return json_real(value);
}

static json_t *operand_json(const struct token_table *tokens, const struct instruction *instruction)
{
    switch (instruction->opcode->operand) {
    case OPERAND_NONE:
        return json_null();
    case OPERAND_FLOAT32:
    case OPERAND_FLOAT64:
        return real_json(instruction);
    case OPERAND_SHORT_BRANCH:
    case OPERAND_BRANCH:
        return target_json(instruction, 0);
    case OPERAND_SWITCH:
        return cases_json(instruction);
    default:
        return opcode_takes_token(instruction->opcode)
                   ? token_json(tokens, (uint32_t)instruction->operand)
                   : json_integer(instruction->operand);
    }
}

static json_t *instruction_json(uint32_t offset, const char *name, json_t *operand)
{
    json_t *object = json_object();
    emit_field(object, "offset", emit_number(offset));
    emit_field(object, "op", json_string(name));
    emit_field(object, "operand", operand);
    return object;
}

static json_t *il_json(const struct token_table *tokens, struct span il)
{
    json_t *list = json_array();
    struct reader reader = reader_of(il);
    struct instruction next = {0};
    while (instruction_next(&reader, &next)) {
        json_t *object =
            instruction_json(next.offset, next.opcode->name, operand_json(tokens, &next));
        const struct body_token *token = opcode_takes_token(next.opcode)
                                             ? token_table_find(tokens, (uint32_t)next.operand)
                                             : NULL;
        if (token && token->text.size && token->signature.size)
            emit_field(object, "signature", emit_text(token->signature));
        emit_item(list, object);
    }
    if (reader.failed) {
        struct span rest = {il.data + next.offset, il.size - next.offset};
        emit_item(list, instruction_json(next.offset, "(bad)", emit_hex(rest)));
    }
    return list;
}

static json_t *locals_json(struct span locals)
{
    json_t *list = json_array();
    for (struct reader reader = reader_of(locals); reader_left(&reader);)
        emit_item(list, emit_text(reader_counted(&reader)));
    return list;
}

static json_t *clauses_json(const struct token_table *tokens, struct span clauses)
{
    json_t *list = json_array();
    struct reader reader = reader_of(clauses);
    for (struct il_clause clause; il_clause_next(&reader, &clause);) {
        json_t *object = json_object();
        emit_field(object, "kind", json_string(il_clause_word(&clause)));
        emit_field(object, "try_offset", emit_number(clause.try_offset));
        emit_field(object, "try_size", emit_number(clause.try_size));
        emit_field(object, "handler_offset", emit_number(clause.handler_offset));
        emit_field(object, "handler_size", emit_number(clause.handler_size));
        if (clause.kind == CLAUSE_CATCH)
            emit_field(object, "catches", token_json(tokens, clause.token_or_filter));
        if (clause.kind == CLAUSE_FILTER)
            emit_field(object, "filter_offset", emit_number(clause.token_or_filter));
        emit_item(list, object);
    }
    return list;
}

void listing_add_il_json(json_t *object, const struct listing *listing)
{
    const struct record_body *body = listing->row->body;
    const struct token_table *tokens = &listing->tokens;
    bool known = body && tokens->is_known;
    emit_field(object, "il", body ? il_json(tokens, listing->listed.il) : json_null());
    emit_field(object, "calls",
               known ? method_row_uses_json(listing->row, tokens, TOKEN_METHOD) : json_null());
    emit_field(object, "strings",
               known ? method_row_uses_json(listing->row, tokens, TOKEN_STRING) : json_null());
    emit_field(object, "locals", known ? locals_json(listing->listed.locals) : json_null());
    emit_field(object, "clauses",
               known ? clauses_json(tokens, listing->listed.clauses) : json_null());
}

json_t *listing_diagnosis_json(const struct listing *listing)
{
    const struct diagnosis *diagnosis = &listing->diagnosis;
    if (!diagnosis->message[0])
        return json_null();
    json_t *object = json_object();
    emit_field(object, "offset", emit_number_if(diagnosis->found, diagnosis->offset));
    emit_field(object, "rule", diagnosis->found ? json_string(diagnosis->rule) : json_null());
    emit_field(object, "message", emit_text(span_of(diagnosis->message)));
    return object;
}
