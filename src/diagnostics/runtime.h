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
// Decodes the payload of the runtime's answer to runtime_describe. Returns false if it is cut off.
bool runtime_decode_facts(struct span payload, struct runtime_facts *facts);
// Only the version, from the runtime's file and without a word to the process.
bool runtime_read_version(const struct target *target, struct runtime_facts *facts);

// `class_id` is a GUID in braces, and `path` is the library's as the target sees it. False if no
// answer came; otherwise `status` is the runtime's, and 0 for success.
bool runtime_attach_profiler(const struct target *target, const char *class_id, const char *path,
                             uint32_t *status, struct error *error);
