// Liveness is whether a recorded process is still running, and so may add to its records. It is
// read from the process's files, because a pid means nothing in another pid namespace or on another
// machine.
//
// These functions keep no state, and close every file that they open.
#pragma once

#include "record/recording.h"

#include <time.h>

// How much a process has written so far.
struct extent {
    uint64_t mark;   // changes whenever the process writes more
    time_t modified; // of the newest segment, or the process's start if it has none
};

struct extent liveness_extent(const struct recorded_process *process);
// This is briefly false for a process that is starting or is changing segments, so one false answer
// does not prove that the process has ended.
bool liveness_is_running(const struct recorded_process *process);
// Seals the process's folder (see record/seal.h), unless it has a seal or the process still runs.
// Only the command that made the recording may call this, when it is done. A failure is not
// reported: all that is lost is the proof that a killed process's records are whole.
void liveness_seal_if_ended(const struct recorded_process *process);
