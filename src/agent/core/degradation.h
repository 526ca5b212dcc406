// What the system denied the agent or the program, where that costs a detail and not a whole
// record.
#pragma once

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

// It takes no lock and no memory, so it may be called anywhere.
void degradation_note(enum degradation degradation);
// Writes a notice for each, once a session. No lock may be held.
void degradations_report(void);
