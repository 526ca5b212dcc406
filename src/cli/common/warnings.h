// Collects warnings that a command prints at its end, or puts into its report. The list owns its
// texts and is for one thread. Warnings past MOST_WARNINGS are dropped.
#pragma once

#include <stddef.h>

enum {
    MOST_WARNINGS = 32
};

// Zeroed memory is an empty list.
struct warnings {
    char *items[MOST_WARNINGS];
    size_t count;
};

__attribute__((format(printf, 2, 3))) void warnings_add(struct warnings *warnings,
                                                        const char *format, ...);
void warnings_print(const struct warnings *warnings);
void warnings_free(struct warnings *warnings);
