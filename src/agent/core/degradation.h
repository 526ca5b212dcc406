// A degradation is something that the system denied the agent or the program, and that costs the
// recording a detail and not a whole record. It is noted where it happens, and reported later.
// Nothing here takes a lock or memory, so it may be called anywhere, on any thread.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum degradation {
    DEGRADATION_MEMORY, // noted for every allocation that fails, wherever it is
    DEGRADATION_THREAD,
    DEGRADATION_WORKER,
    DEGRADATION_PROBES,
    DEGRADATION_CODE_READING,
    DEGRADATION_NATIVE_NAMES,
    DEGRADATION_COMMAND,
    DEGRADATION_MULTICORE_JIT,
    DEGRADATION_COUNT
};

struct degradation_notice {
    const char *text;
    bool lingers;  // its effects stay in tables that later sessions use, so they report it too
    bool is_minor; // it takes nothing from the recording
    uint64_t features_off; // bits of enum process_feature that it makes untrue
};

void degradation_note(enum degradation degradation);
// The notice, if the degradation was noted and this session has not taken it yet. Otherwise NULL.
const struct degradation_notice *degradation_take(enum degradation degradation, uint64_t session);
