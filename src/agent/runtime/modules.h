// The table of loaded modules, which also records their loads and unloads. It owns every module.
// Any thread may call these. A module is freed when it unloads, so a caller may use a collectible
// one only while something keeps it loaded: a callback about its code, or unload_guard.h.
#pragma once

#include "agent/journal/definition.h"
#include "cil/body.h"
#include "clr/info.h"
#include "metadata/image.h"

#define CORE_LIBRARY "System.Private.CoreLib"

// What one session's recording holds of a module. A new session replaces it while other threads
// use the module, so only modules.c touches it, under its lock.
struct module_stats {
    uint64_t session;
    struct definition *creator; // a stack; only if emitted, from bytes or collectible
    uint64_t epoch;
    uint64_t code_bytes[KIND_COUNT]; // what its unloading will free
};

// Nothing but `stats` changes once the module is in the table.
struct module {
    module_id runtime_id; // the runtime reuses these
    uint64_t id;
    uint64_t flags; // enum image_flag
    struct definition *image;
    bool has_metadata; // `metadata` is open; false for an emitted module
    struct image metadata;
    struct module_stats stats;
};

// Finds the module, or adds it and records its load. NULL if it cannot be described.
struct module *module_get(module_id runtime_id);

// NULL if it is not known.
struct module *module_find(module_id runtime_id);
// NULL also if it is collectible, so the caller need not keep it loaded.
struct module *module_find_lasting(module_id runtime_id);
// The one module of that assembly that has an image and cannot unload, or NULL.
const struct module *module_find_by_name(struct span assembly);

// An AssemblyLoadContext.
struct load_context {
    struct buffer name;
    uint64_t id; // the runtime's, plus one
};

// What only the callback that announces a load can know. Either may be NULL.
struct module_origin {
    struct definition *creator;
    struct load_context *context; // emptied once the load is recorded
};

// The two halves of module_get, between which the caller alone has the module and may change it.
// The first returns NULL on failure, which the second accepts and counts as a loss. The second
// takes the module over, and returns another if some thread was quicker.
struct module *module_describe(module_id runtime_id);
struct module *module_publish(module_id runtime_id, struct module *module,
                              const struct module_origin *origin);

// Whether it comes from a file and cannot unload, as nearly all modules do.
bool module_is_plain_file(const struct module *module);
// Records the load of a module that the open session has not seen loading.
void module_announce_as_earlier(struct module *module);
// The stack that loaded it. NULL for a plain file, or if that session did not see it load.
struct definition *module_creator(const struct module *module, uint64_t session);
// A reference to the module's image, which the caller releases, or NULL. The id need not be a
// module's.
struct definition *module_retain_image(module_id runtime_id);
// Whether the address lies in a module's ReadyToRun image.
bool modules_contain(uintptr_t address);

uint64_t modules_count(void);
bool modules_have_collectible(void);
// The number of the latest session that saw a collectible module load.
uint64_t modules_collectible_session(void);
// CoreLib, which never unloads, or NULL until it is known.
const struct module *modules_core_library(void);

// The name lasts as long as the module.
struct span module_assembly_name(const struct module *module);
struct span module_path(const struct module *module);
bool module_method_body(const struct module *module, uint32_t token, struct method_body *body);
// Counts a compilation's code among what the module's unloading will free.
void module_add_code(module_id runtime_id, const struct record_compilation *row);
// Records the unload, and frees the module.
void module_unloading(module_id runtime_id);

// Changes whenever a module unloads, which ends the meaning of the runtime's ids and addresses.
uint64_t modules_generation(void);
