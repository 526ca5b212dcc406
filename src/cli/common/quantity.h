// Reads a number with its unit, such as 1.5m, 64MiB or 10%. It keeps no state and prints nothing.
#pragma once

#include "base/buffer.h"

enum quantity_kind {
    QUANTITY_NUMBER = 1 << 0,    // a whole number without a unit
    QUANTITY_COUNT = 1 << 1,     // the same, or with k or M for thousands or millions
    QUANTITY_DURATION = 1 << 2,  // in nanoseconds; only 0 may go without a unit
    QUANTITY_FILE_SIZE = 1 << 3, // in bytes; K, KB and KiB all mean 1024
    QUANTITY_CODE_SIZE = 1 << 4, // in bytes; K and KB mean 1000, as in reports, and KiB means 1024
    QUANTITY_PERCENT = 1 << 5,   // in millionths, so that 1% is 10,000
};

// Units may be in any letter case, and have blanks around them. The arithmetic is exact, so 0.3s is
// 300ms; what is finer than the result's unit is dropped. Returns false if the text is not a
// quantity of that kind, or the result does not fit.
bool quantity_parse(const char *text, enum quantity_kind kind, uint64_t *value);
// Appends a duration in the largest unit that holds it exactly, so that it parses to the same
// value.
void quantity_append_duration(struct buffer *out, uint64_t ns);
