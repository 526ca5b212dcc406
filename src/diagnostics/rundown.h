// Picks the dynamic methods out of a rundown's stream of events.
#pragma once

#include "diagnostics/nettrace.h"
#include "diagnostics/runtime.h"

// It must stay where it is between rundown_init and rundown_free.
struct rundown {
    struct nettrace trace;
    rundown_visitor *visit;
    void *context;
    bool is_complete; // the runtime said that it had listed everything
    bool is_garbled;
    struct buffer name, raw_signature, signature;
};

void rundown_init(struct rundown *rundown, rundown_visitor *visit, void *context);
// False once no more is wanted.
bool rundown_feed(struct rundown *rundown, struct span bytes);
// False, with a reason, unless what was fed is a whole list.
bool rundown_check(const struct rundown *rundown, struct error *error);
void rundown_free(struct rundown *rundown);

// Rewrites "bool  (int32,class System.String)" as "(int, string): bool".
void rundown_translate_signature(struct span raw, struct buffer *out);
