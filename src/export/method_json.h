// A compilation, its site and its stacks as JSON, alike in every command and export.
#pragma once

#include "analysis/il/token_table.h"
#include "analysis/read/pass.h"

#include <jansson.h>

struct method_row {
    const struct event *event; // of a compilation
    bool is_freed;
    uint64_t freed_ns;
    const struct record_body *body; // or NULL
    bool with_stack;
};

json_t *methods_row_json(const struct method_row *row);
// A string of lower-case hex digits.
json_t *methods_bytes_json(struct span bytes);
// The distinct methods or strings that the IL uses.
json_t *tokens_used_json(const struct token_table *tokens, struct span il, enum token_kind kind);
// Likewise for a body; JSON's null if it is NULL, or they are unknown.
json_t *body_uses_json(const struct record_body *body, enum token_kind kind);
// Both give JSON's null for NULL.
json_t *origin_site_json(const struct origin *origin);
json_t *source_stack_json(const struct source_stack *stack);
