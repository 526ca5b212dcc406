// Looks up what the tokens in a recorded body's IL stand for, in order to show them.
//
// The table borrows its texts from the body, so the body must outlive it.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "record/body_parts.h"
#include "record/records.h"

// A zeroed struct is an empty table.
struct token_table {
    struct map tokens;
    struct arena arena;
    bool is_known;     // the body was recorded with its tokens, and not as IL alone
    bool has_withheld; // the text of some token was not recorded, to keep it secret
};

// Fills in an empty table. Returns false when memory runs out.
bool token_table_read(struct token_table *table, const struct record_body *body);
void token_table_free(struct token_table *table);

// Returns NULL unless the token stands for something whose name or text is known.
const struct body_token *token_table_find(const struct token_table *table, uint32_t token);
// Appends the token's name or text, not yet escaped, or else a few words on why it has none.
void token_table_describe(const struct token_table *table, uint32_t token, struct buffer *out);
// Appends a `const struct body_token *` for each distinct token of the kind that the IL uses, in
// the order of first use. With `by_signature`, tokens that differ only in their signatures count as
// distinct.
void token_table_list(const struct token_table *table, struct span il, enum token_kind kind,
                      bool by_signature, struct buffer *out);
