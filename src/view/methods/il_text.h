// The operands and clauses of a recorded body as text, for the forms of a listing to share.
#pragma once

#include "base/buffer.h"
#include "cil/body.h"
#include "cil/decode.h"

// "IL_0012". A broken branch may lead to "4 bytes before the start".
void il_append_label(struct buffer *out, int64_t offset);
// The operand of ldc.r4 or ldc.r8, in the fewest digits that read back as the same number.
void il_append_real(struct buffer *out, const struct instruction *instruction);
const char *il_clause_word(const struct il_clause *clause);
