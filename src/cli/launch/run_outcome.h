// Finishes a `run` once the program has ended: tidies the recording, and prints the outcome. It
// borrows everything that it is given, and runs on the main thread.
#pragma once

#include "analysis/common/selection.h"
#include "cli/common/output_folder.h"
#include "cli/cpu/cpu_recorder.h"
#include "cli/heap/walk_listener.h"
#include "cli/launch/child.h"
#include "cli/launch/trouble.h"

struct run_outcome {
    char **command;
    bool json;
    bool quiet;
    struct selection selection;
    int start_failure; // an errno, or 0 if the command ran
    const struct child *child;
    const struct trouble *trouble;
    struct cpu_recorder *cpu;
    struct walk_listener *walks; // which this closes
    struct output_folder *folder;
};

// Prints the report, or why there is none, on standard error. Removes an empty recording.
void run_outcome_print(const struct run_outcome *outcome);
