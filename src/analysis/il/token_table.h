// What the tokens of a recorded body stand for.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "record/body_parts.h"
#include "record/records.h"

// Zeroed memory is an empty table. It borrows from the body.
struct token_table {
    struct map tokens;
    struct arena arena;
    bool is_known;
    bool has_withheld;
};

// False when memory runs out.
bool token_table_read(struct token_table *table, const struct record_body *body);
void token_table_free(struct token_table *table);

// NULL unless the token stands for something whose name or text is known.
const struct body_token *token_table_find(const struct token_table *table, uint32_t token);
// Appends that name or text, not yet escaped, or else why there is none.
void token_table_describe(const struct token_table *table, uint32_t token, struct buffer *out);
// Appends a pointer to each distinct token of the kind that the IL uses, in the order of use.
// Tokens that differ only in their signatures are distinct if `by_signature` is set.
void token_table_list(const struct token_table *table, struct span il, enum token_kind kind,
                      bool by_signature, struct buffer *out);
