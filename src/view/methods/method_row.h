// One compilation as one audience may see it, with its site, its lifetime and its body. The columns
// and the listing of a method are both made from it.
#pragma once

#include "analysis/il/diagnosis.h"
#include "analysis/il/token_table.h"
#include "analysis/read/pass.h"
#include "view/withholding.h"

#include <jansson.h>

// It borrows from the recorded event and body, and must not move once it is open. Zeroed memory is
// safe to close.
struct method_row {
    enum audience audience;
    struct event event; // its record is `record`, from which secrets are withheld
    const struct record_compilation *compiled;
    const struct origin *origin;    // NULL if the creator is unknown
    const struct record_body *body; // NULL if it was not recorded, or is not being read
    bool hides_code, hides_il;      // as in struct visible_body
    bool is_freed;                  // whoever opens the row sets this and `freed_ns`
    uint64_t freed_ns;

    // The rest is private.
    struct record record;
    struct visible_body visible;
    struct span recorded_il;
};

// `recorded` is the event of a compilation, and `body` is its body or NULL. False when memory runs
// out. The row must be closed in either case.
bool method_row_open(struct method_row *row, const struct event *recorded,
                     const struct record_body *body, enum audience audience);
void method_row_close(struct method_row *row);

// Why the JIT may have refused the method, or what is wrong with it all the same. It works also
// where the IL is hidden.
struct diagnosis method_row_diagnose(const struct method_row *row);

// The distinct methods or strings that the IL uses, also where the IL itself is hidden. `tokens`
// was read from the row's body.
json_t *method_row_uses_json(const struct method_row *row, const struct token_table *tokens,
                             enum token_kind kind);
// The same for a caller without a token table. They give JSON's null for a list that is unknown or
// withheld.
json_t *method_row_calls_json(const struct method_row *row);
json_t *method_row_strings_json(const struct method_row *row);
// Adds `creator_stack` and `jit_stack`.
void method_row_add_stacks_json(json_t *object, const struct method_row *row);
