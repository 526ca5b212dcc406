#include "control/launch.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_DIGITS = 18 // so that the number cannot overflow
};

// strtoull would do, but new glibc headers rename it to a symbol that old versions of glibc lack.
uint64_t launch_number(const char *variable, uint64_t fallback)
{
    const char *text = getenv(variable);
    if (!text || !*text || strlen(text) > MOST_DIGITS)
        return fallback;
    uint64_t value = 0;
    for (; *text >= '0' && *text <= '9'; text++)
        value = value * 10 + (uint64_t)(*text - '0');
    return *text ? fallback : value;
}
