// Pairs the events of a compilation's start and end, and of a dynamic method's load and unload,
// and writes their records. Lack of memory marks the definitions' `out` as failed.
#pragma once

#include "import/definitions.h"

// Set `definitions`, and zero the rest.
struct imported_compilations {
    struct definitions *definitions;
    uint64_t count;
    struct map threads;  // the innermost open compilation of each
    struct map live;     // the free records of the dynamic methods, by the runtime's id
    struct map compiled; // a set of the other methods
    struct buffer name, raw_signature, signature;
};

// Takes the start of a compilation, or the load or unload of a method.
void imported_compilations_take(struct imported_compilations *all,
                                const struct nettrace_event *event, uint64_t time_ns,
                                uint64_t epoch);
// Writes those that never ended, and frees everything.
void imported_compilations_close(struct imported_compilations *all);
