// Requests to a process's runtime, over its diagnostics socket. Each blocks, but for a limited
// time.
//
// The target is only borrowed. A request acts as the target's user for a moment, which affects
// every thread (see target_impersonate).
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
// Fills in only the version, which it reads from the runtime's file without contacting the process.
bool runtime_read_version(const struct target *target, struct runtime_facts *facts);

// `class_id` is a GUID in braces, and `path` is the library's as the target sees it. Returns false
// if no answer came. Otherwise `status` is the runtime's answer, which is 0 for success.
bool runtime_attach_profiler(const struct target *target, const char *class_id, const char *path,
                             uint32_t *status, struct error *error);
