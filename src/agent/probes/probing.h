// Owns the sets of probes that are in place: finds their methods, has them placed, reports their
// figures and ends them. Requests are copied.
#pragma once

#include "agent/runtime/modules.h"
#include "base/error.h"
#include "control/messages.h"

// These three are for the housekeeping thread. `unmatched` holds the text that the answer points
// to. Placing and removing go in batches, and their progress is written to the recording.
bool probing_start(const struct message_probe *request, struct message_probed *answer,
                   struct buffer *unmatched, struct error *error);
// Accepts a set that has expired, and 0.
void probing_stop(uint64_t set);
// Writes what has changed, ends what has expired, and retries or takes out what has failed.
void probing_tick(void);

// Starts a set that lasts as long as the process lives, before any module has been loaded.
void probing_start_at_launch(const struct message_probe *request);
// From a module's load. Adds its matching methods to the sets, and waits briefly for their probes.
void probing_module_loaded(const struct module *module);
// Writes the final records, on the thread that ends the process.
void probing_end_with_process(void);
