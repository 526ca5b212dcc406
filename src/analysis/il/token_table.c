#include "analysis/il/token_table.h"

#include "base/hash.h"
#include "cil/decode.h"

#include <inttypes.h>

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
        // `seen` holds the addresses of tokens as well as the hashes of their texts, because
        // hashing a long text at each of its uses would be slow.
        if (!token || token->kind != kind || map_find(&seen, (uintptr_t)token))
            continue;
        out->failed |= !map_insert(&seen, (uintptr_t)token);
        uint64_t key = hash_key(token->text, by_signature ? hash_key(token->signature, 0) : 0);
        if (map_find(&seen, key))
            continue;
        out->failed |= !map_insert(&seen, key);
        buffer_append(out, (const void *)&token, sizeof(const struct body_token *));
    }
    map_free(&seen);
}
