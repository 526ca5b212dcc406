#include "view/methods/il_text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void il_append_label(struct buffer *out, int64_t offset)
{
    if (offset < 0)
        buffer_printf(out, "%" PRId64 " byte%s before the start", -offset, offset == -1 ? "" : "s");
    else
        buffer_printf(out, "IL_%04" PRIx64, (uint64_t)offset);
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
