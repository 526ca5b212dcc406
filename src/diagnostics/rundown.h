// Picks the dynamic methods out of a rundown's stream of events.
#pragma once

#include "base/error.h"
#include "diagnostics/nettrace.h"

struct rundown_method {
    uint64_t function;
    uint64_t module;
    uint64_t address;
    uint64_t code_bytes;
    struct span name;      // UTF-8, without the "dynamicClass" prefix
    struct span signature; // as C# writes it where that can be told: "(int, string): bool"
};

// Returns false to give up.
typedef bool rundown_visitor(void *context, const struct rundown_method *method);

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
bool rundown_push(struct rundown *rundown, struct span bytes);
// False, with a reason, unless what was fed is a whole list.
bool rundown_check(const struct rundown *rundown, struct error *error);
void rundown_free(struct rundown *rundown);
