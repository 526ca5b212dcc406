// An error is a message for the user: what happened, why, and what to do. Only the CLI prints it.
//
// The caller provides the struct, and a function that fails fills it in. Nothing is allocated, and
// any thread may call these.
#pragma once

#include <stdbool.h>

struct error {
    char message[2048];
};

// Returns false, so that a failing function can end with `return error_set(...)`.
__attribute__((format(printf, 2, 3))) bool error_set(struct error *error, const char *format, ...);
bool error_out_of_memory(struct error *error);
