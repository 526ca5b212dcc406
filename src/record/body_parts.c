#include "record/body_parts.h"

void body_token_append(struct buffer *tokens, const struct body_token *token)
{
    buffer_append_u32(tokens, token->token);
    buffer_append_varint(tokens, token->kind);
    buffer_append_varint(tokens, token->flags);
    buffer_append_varint(tokens, token->parameters);
    buffer_append_counted(tokens, token->text);
    buffer_append_counted(tokens, token->signature);
}

bool body_token_next(struct reader *tokens, struct body_token *token)
{
    token->token = reader_u32(tokens);
    uint64_t kind = reader_varint(tokens);
    token->kind = kind < TOKEN_KIND_COUNT ? (enum token_kind)kind : TOKEN_INVALID;
    token->flags = (uint32_t)reader_varint(tokens);
    token->parameters = (uint32_t)reader_varint(tokens);
    token->text = reader_counted(tokens);
    token->signature = reader_counted(tokens);
    return !tokens->failed;
}

void call_target_append(struct buffer *targets, const struct call_target *target)
{
    buffer_append_varint(targets, target->address);
    buffer_append_counted(targets, target->name);
}

bool call_target_next(struct reader *targets, struct call_target *target)
{
    target->address = reader_varint(targets);
    target->name = reader_counted(targets);
    return !targets->failed;
}
