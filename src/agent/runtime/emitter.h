// Adds to a module's metadata the signatures and references that rewritten IL needs. Each emitter_
// call returns a token, or 0 on failure. Call them from GetReJITParameters. An emitter belongs to
// the thread that opened it.
#pragma once

#include "agent/runtime/modules.h"
#include "clr/import.h"

struct emitter {
    const struct module *module;
    struct clr_emit *emit;
};

// Close it in either case.
bool emitter_open(struct emitter *emitter, const struct module *module);
void emitter_close(struct emitter *emitter);

uint32_t emitter_signature(const struct emitter *emitter, struct span blob);
// RuntimeHelpers.GetHashCode(object).
uint32_t emitter_hash_code(const struct emitter *emitter);
// Interlocked.Increment(ref long).
uint32_t emitter_increment(const struct emitter *emitter);

// Builds the signature of a method's own locals, followed by new ones.
struct locals {
    uint32_t count;
    struct buffer types;
};

void locals_begin(struct locals *locals, const struct module *module, uint32_t token);
// Returns the new local's index.
uint32_t locals_add(struct locals *locals, struct span type);
// Returns the token of the locals' signature, and frees the locals.
uint32_t emitter_locals(const struct emitter *emitter, struct locals *locals);

// Gives the runtime a rewritten body, and its list of struct il_move.
hresult control_set_body(struct clr_function_control *control, struct span body, struct span map);
