// Starts and stops the session, which is one stretch of recording. An agent that was loaded at
// launch has one, until the process ends. An attached agent has one for as long as it has clients,
// and is idle in between, because the runtime cannot unload a profiler that has used ReJIT.
//
// The launching thread or the housekeeping thread calls these. The settings are not kept.
#pragma once

#include "agent/journal/journal.h"
#include "base/error.h"
#include "clr/com.h"

struct session_settings {
    struct journal_settings journal;
    uint64_t features;
    uint64_t pid;
};

// Asks the runtime for the events of an idle agent, or of one that records with these features.
hresult session_ask_for_events(bool is_recording, uint64_t features);

bool session_start(const struct session_settings *settings, struct error *error);
void session_stop(void);
// Called on the thread that ends the process. Records that still come are written.
void session_end_with_process(void);
