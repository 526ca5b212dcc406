// Counts, sizes and durations as people read them.
#pragma once

#include <stdint.h>

// A figure is returned by value, so that `units_count(n).text` can be an argument of printf.
struct figure {
    char text[32];
};

struct figure units_count(uint64_t count); // 5,020
struct figure units_bytes(uint64_t bytes); // 900 B, 81 KB, 1.1 MB; a KB is 1,000 bytes
struct figure units_duration(uint64_t ns); // 90 µs, 95 ms, 1.6 s, 12 min
const char *units_plural(uint64_t count);  // "s" or ""
