// Asks a running process for its dynamic methods. A runtime lists its methods when a tracing
// session ends, so this starts a session and ends it at once.
//
// The call blocks for five minutes at most, and the visitor runs on the calling thread.
#pragma once

#include "diagnostics/rundown.h"
#include "diagnostics/target.h"

// A tracing session must name a provider. Naming one that sends nothing keeps all live events off.
struct silent_provider {
    const char *name;
    uint64_t keywords;
};

// Visits each live dynamic method and IL stub. Fails, with the reason, if the list is incomplete.
bool rundown_list_dynamic_methods(const struct target *target, struct silent_provider provider,
                                  rundown_visitor *visit, void *context, struct error *error);
