// An index of who calls whom, made by reading the IL of whole modules. It matches calls by name
// (metadata/callee.h), so it may list a few callers too many. It belongs to one thread.
#pragma once

#include "agent/runtime/modules.h"
#include "base/map.h"
#include "metadata/callee.h"

enum use_kind {
    USE_CALL,
    USE_CALL_IN_CLOSED_LOOP, // a loop over an array or a list, which seldom runs for long
    USE_CALL_IN_OPEN_LOOP,   // any other, which may run for good
    USE_DELEGATE,
    // Its token or its name is loaded, as for an expression tree or reflection, or it is called by
    // a collectible module.
    USE_IN_GENERATED_CODE,
};

struct method_use {
    const struct module *module; // of the method that uses it; NULL if that module may unload
    uint32_t method;
    uint32_t next; // private
    enum use_kind kind;
    bool is_virtual; // it names a method that this one may override or implement
};

// Zeroed memory is an empty index.
struct call_index {
    struct map last_use; // by key; a position in `uses`, from 1
    struct buffer uses;
    bool is_partial; // memory ran out, or there was too much code
};

// The module must have metadata, and stay loaded during this call.
void call_index_add(struct call_index *index, const struct module *module);
void call_index_free(struct call_index *index);

typedef void use_visitor(void *context, const struct method_use *use);

// Visits each use of a MethodDef, and returns how many there were.
size_t call_index_visit(const struct call_index *index, const struct image *image, uint32_t method,
                        use_visitor *visit, void *context);
