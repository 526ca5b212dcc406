// Finds the methods that a method's IL calls, by their names. So overloads with as many parameters
// are all found. It keeps no state, and any thread may call it.
#pragma once

#include "agent/runtime/modules.h"

// Modules that have metadata, and stay loaded meanwhile.
struct module_list {
    const struct module *const *items;
    size_t count;
};

struct method_in_module {
    const struct module *module;
    uint32_t token;
};

enum call_kind {
    CALL_DIRECT,
    CALL_VIRTUAL,     // the method, or an override of it
    CALL_OF_DELEGATE, // its address is taken
};

struct callee_search {
    struct module_list modules; // calls into other modules are passed over
    // After true for a virtual method, its overrides and implementations are met too.
    bool (*meet)(void *context, struct method_in_module callee, enum call_kind kind);
    void *context;
};

void callees_visit(const struct callee_search *search, struct method_in_module caller);

// The assemblies of one product usually share the first part of their names.
static inline struct span assembly_family(struct span assembly)
{
    return span_take_until(&assembly, '.');
}
