// Picks the dynamic methods out of a rundown, which is the list of its methods that a runtime sends
// as events at the end of a tracing session.
//
// A rundown is for one thread. The visitor runs inside rundown_push, and the method's spans are
// valid only during that call.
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

// The struct points to itself, so it must not be moved between rundown_init and rundown_free.
struct rundown {
    struct nettrace trace;
    rundown_visitor *visit;
    void *context;
    bool is_complete; // the runtime said that it had listed everything
    bool is_garbled;
    struct buffer name, raw_signature, signature;
};

void rundown_init(struct rundown *rundown, rundown_visitor *visit, void *context);
// Parses more of the stream. Returns false once no more is wanted.
bool rundown_push(struct rundown *rundown, struct span bytes);
// Fails, with the reason, unless the bytes so far make up a whole list.
bool rundown_check(const struct rundown *rundown, struct error *error);
void rundown_free(struct rundown *rundown);
