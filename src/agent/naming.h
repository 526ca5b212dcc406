// Names for the runtime's functions and types.
#pragma once

#include "agent/modules.h"

struct function_facts {
    struct module *module; // NULL if unknown
    // The module whose unloading frees the function: its own, or that of a type argument.
    struct module *collectible;
    uint32_t token;  // 0 if it has no metadata
    bool is_dynamic; // a DynamicMethod or an IL stub
};

// Appends "?" for whatever the runtime does not tell. `signature` may be NULL.
struct function_facts name_function(function_id function, struct buffer *name,
                                    struct buffer *signature);
