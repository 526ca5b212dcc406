#include "cli/show_il.h"

#include "base/hash.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

bool token_table_read(struct token_table *table, const struct record_body *body)
{
    table->is_known = !(body->flags & BODY_IL_ONLY);
    struct reader tokens = reader_of(body->tokens);
    for (struct body_token token; body_token_next(&tokens, &token);) {
        struct body_token *copy = arena_allocate(&table->arena, sizeof *copy);
        if (!copy || !map_put(&table->tokens, (uint64_t)token.token + 1, copy))
            return false;
        *copy = token;
        table->has_withheld |= (token.flags & TOKEN_WITHHELD) != 0;
    }
    return true;
}

void token_table_free(struct token_table *table)
{
    map_free(&table->tokens);
    arena_free(&table->arena);
}

const struct body_token *token_table_find(const struct token_table *table, uint32_t token)
{
    const struct body_token *found = map_get(&table->tokens, (uint64_t)token + 1);
    return found && found->kind != TOKEN_INVALID &&
                   !(found->flags & (TOKEN_WITHHELD | TOKEN_UNNAMED))
               ? found
               : NULL;
}

void token_table_describe(const struct token_table *table, uint32_t token, struct buffer *out)
{
    const struct body_token *found = map_get(&table->tokens, (uint64_t)token + 1);
    if (!table->is_known)
        buffer_printf(out, "unknown token 0x%08" PRIx32, token);
    else if (!found)
        buffer_append_text(out, "not compiled");
    else if (found->kind == TOKEN_INVALID)
        buffer_printf(out, "invalid token 0x%08" PRIx32, token);
    else if (found->flags & TOKEN_UNNAMED)
        buffer_printf(out, "unnamed token 0x%08" PRIx32, token);
    else if (found->flags & TOKEN_WITHHELD)
        buffer_append_text(out, "withheld");
    else
        buffer_append_span(out, found->kind == TOKEN_SIGNATURE ? found->signature : found->text);
}

void token_table_list(const struct token_table *table, struct span il, enum token_kind kind,
                      bool by_signature, struct buffer *out)
{
    struct map seen = {0};
    struct reader reader = reader_of(il);
    for (struct instruction instruction; instruction_next(&reader, &instruction);) {
        // ldtoken names a method without calling it.
        if (!opcode_takes_token(instruction.opcode) ||
            instruction.opcode->operand == OPERAND_MEMBER)
            continue;
        const struct body_token *token = token_table_find(table, (uint32_t)instruction.operand);
        if (!token || token->kind != kind)
            continue;
        uint64_t key = hash_key(token->text, by_signature ? hash_key(token->signature, 0) : 0);
        if (map_find(&seen, key))
            continue;
        out->failed |= !map_insert(&seen, key);
        buffer_append(out, (const void *)&token, sizeof(const struct body_token *));
    }
    map_free(&seen);
}

void il_append_label(struct buffer *out, int64_t offset)
{
    buffer_printf(out, "IL_%s%04" PRIx64, offset < 0 ? "-" : "",
                  (uint64_t)(offset < 0 ? -offset : offset));
}

void il_append_real(struct buffer *out, const struct instruction *instruction)
{
    bool is_single = instruction->opcode->operand == OPERAND_FLOAT32;
    float single = 0;
    double value = 0;
    memcpy(&single, &instruction->operand, sizeof single);
    memcpy(&value, &instruction->operand, sizeof value);
    if (is_single)
        value = single;
    if (!isfinite(value)) {
        buffer_append_text(out, value < 0 ? "-" : "");
        buffer_append_text(out, isnan(value) ? "NaN" : "Infinity");
        return;
    }
    char text[32];
    for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        if (is_single ? strtof(text, NULL) == single : strtod(text, NULL) == value)
            break;
    }
    buffer_append_text(out, text);
}

const char *il_clause_word(const struct il_clause *clause)
{
    switch (clause->kind) {
    case CLAUSE_CATCH:
        return "catch";
    case CLAUSE_FILTER:
        return "filter";
    case CLAUSE_FINALLY:
        return "finally";
    case CLAUSE_FAULT:
        return "fault";
    default:
        return "invalid";
    }
}
