// What the system denied the agent or the program, where that costs a detail and not a whole
// record.
#pragma once

enum shortfall {
    SHORTFALL_MEMORY, // noted for every allocation that fails, wherever it is
    SHORTFALL_THREAD,
    SHORTFALL_WORKER,
    SHORTFALL_PROBES,
    SHORTFALL_CODE_READING,
    SHORTFALL_NATIVE_NAMES,
    SHORTFALL_COMMAND,
    SHORTFALL_MULTICORE_JIT,
    SHORTFALL_COUNT
};

// It takes no lock and no memory, so it may be called anywhere.
void shortfall_note(enum shortfall shortfall);
// Writes a notice for each, once a session. No lock may be held.
void shortfalls_report(void);
