// IL written as hex.
#pragma once

#include "base/buffer.h"

#include <stdlib.h>

// Spaces are skipped. Free the result.
static inline struct buffer il_from_hex(const char *hex)
{
    struct buffer il = {0};
    for (; *hex; hex++) {
        if (*hex == ' ')
            continue;
        char digits[] = {hex[0], hex[1], 0};
        buffer_append_u8(&il, (uint8_t)strtoul(digits, NULL, 16));
        hex++;
    }
    return il;
}
