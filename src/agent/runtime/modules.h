// The loaded modules.
#pragma once

#include "agent/core/thread.h"
#include "agent/journal/definition.h"
#include "cil/body.h"
#include "clr/info.h"
#include "metadata/image.h"

#define CORE_LIBRARY "System.Private.CoreLib"

// What one session's recording holds of a module. A new session replaces it while other threads
// use the module, so only modules.c touches it, under its lock.
struct module_account {
    uint64_t session;
    struct definition *creator; // a stack; only if emitted, from bytes or collectible
    uint64_t epoch;
    uint64_t code_bytes[KIND_COUNT]; // what its unloading will free
};

// Fixed once it can be found, but for its account.
struct module {
    module_id runtime_id; // the runtime reuses these
    uint64_t id;
    uint64_t flags; // enum image_flag
    struct definition *image;
    bool has_metadata; // `metadata` is open; false for an emitted module
    struct image metadata;
    struct module_account stats;
};

// Records the module's load the first time. The result lasts until the module unloads, so the
// caller must be handling something that keeps it loaded. NULL if it cannot be described.
struct module *module_get(module_id runtime_id);
// The same, from the callback that announces the load, where the stack is its creator's.
struct module *module_loaded(module_id runtime_id, const struct native_frame *callback);
// NULL if it is not known.
struct module *module_find(module_id runtime_id);
// NULL also if it is collectible, so the caller need not keep it loaded.
struct module *module_find_lasting(module_id runtime_id);

// Records the load of one that the open session has not seen loading.
void module_announce_as_earlier(struct module *module);
// The stack that loaded it. NULL for a plain file, or if that session did not see it load.
struct definition *module_creator(const struct module *module, uint64_t session);
// A reference to its image, or NULL. The id need not be a module's.
struct definition *module_retain_image(module_id runtime_id);
// Whether the address lies in a module's ReadyToRun image.
bool modules_contain(uintptr_t address);

bool modules_have_collectible(void);
// NULL until it is known. It never unloads.
const struct module *modules_core_library(void);

// It lasts as long as the module.
struct span module_assembly_name(const struct module *module);
bool module_method_body(const struct module *module, uint32_t token, struct method_body *body);
void module_add_code(module_id runtime_id, const struct record_compilation *row);
void module_unloading(module_id runtime_id);

// Changes whenever a module unloads, which ends the meaning of the runtime's ids and addresses.
uint64_t modules_generation(void);
