// Requests to a process's runtime, over its diagnostics socket. None waits without a limit.
#pragma once

#include "diagnostics/target.h"

struct runtime_facts {
    char version[64]; // "10.0.12"
    unsigned major;
    char architecture[16];
    char entry_assembly[256];
};

bool runtime_describe(const struct target *target, struct runtime_facts *facts,
                      struct error *error);
// Only the version, from the runtime's file and without a word to the process.
bool runtime_read_version(const struct target *target, struct runtime_facts *facts);

// `class_id` is a GUID in braces, and `path` is the library's as the target sees it. False if no
// answer came; otherwise `status` is the runtime's, and 0 for success.
bool runtime_attach_profiler(const struct target *target, const char *class_id, const char *path,
                             uint32_t *status, struct error *error);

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

// A tracing session needs a provider. One that sends nothing keeps every live event off.
struct silent_provider {
    const char *name;
    uint64_t keywords;
};

// Visits each live dynamic method and IL stub. False, with a reason, if the list is not whole.
bool runtime_list_dynamic_methods(const struct target *target, struct silent_provider provider,
                                  rundown_visitor *visit, void *context, struct error *error);
