// Whether a recorded process can still add to its records, and whether it has.
#pragma once

#include "record/recording.h"

#include <time.h>

// How far a process's files go.
struct extent {
    uint64_t mark; // changes when they grow
    time_t modified;
};

struct extent liveness_extent(const struct recorded_process *process);
// For a moment, a process that is starting or changing segments does not seem to run.
bool liveness_is_running(const struct recorded_process *process);
// For the command that made the recording, when it is done. A seal that cannot be written costs
// only the proof that a killed process's records are whole, so that is no failure.
void liveness_seal_if_ended(const struct recorded_process *process);
