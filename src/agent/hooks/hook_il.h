// Finds a hooked method in its module, and writes its new IL. The worker fills in a site once.
// After that the site never changes, and any thread may rewrite from it into its own buffers.
#pragma once

#include "agent/hooks/hook_table.h"
#include "agent/runtime/modules.h"

// The members of CoreLib that hooks in CoreLib use.
struct hook_tokens {
    uint32_t call_signature;
    uint32_t object_signature;
    uint32_t hash_code;
    uint32_t hash_code_if_any;
};

struct hook_site {
    const struct hook *hook;
    const struct module *module;
    uint32_t type, method;
    uint32_t
        module_getters[2]; // for VALUE_MODULE_ID: from the builder to its module, then to the id
    struct hook_tokens tokens;
};

bool hook_tokens_find(const struct image *core_library, struct hook_tokens *tokens);
// Fills in `type` and `method`. False if this runtime lacks a member that the hook needs.
bool hook_site_find(struct hook_site *site);
// May add signatures to a module other than CoreLib, so call it from GetReJITParameters.
bool hook_site_rewrite(const struct hook_site *site, struct buffer *body, struct buffer *map);
