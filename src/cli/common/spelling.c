#include "cli/common/spelling.h"

#include <ctype.h>

enum {
    LONGEST_KNOWN = 255
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

size_t spelling_distance(struct span typed, struct span known)
{
    if (known.size > LONGEST_KNOWN)
        return SIZE_MAX;
    size_t row[LONGEST_KNOWN + 1] = {0};
    for (size_t i = 0; i <= known.size; i++)
        row[i] = i;
    for (size_t at = 0; at < typed.size; at++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= known.size; i++) {
            size_t replaced = diagonal + (tolower(typed.data[at]) != tolower(known.data[i - 1]));
            diagonal = row[i];
            row[i] = smaller(replaced, smaller(row[i], row[i - 1]) + 1);
        }
    }
    return row[known.size];
}
