// Reads the recording that `probe` made and prints its result, once the probes have ended. A result
// borrows all that it points to.
#pragma once

#include "base/span.h"
#include "cli/common/output_folder.h"
#include "cli/common/warnings.h"

struct probe_result {
    struct output_folder *folder;
    uint64_t set; // 0 if nothing matched
    uint64_t matched;
    struct span unmatched; // the agent's lines about patterns that matched nothing
    const struct warnings *warnings;
    bool only_lists;
    bool json;
};

// Removes the recording unless a probe was placed. Returns an exit code.
int probe_result_print(const struct probe_result *result);
// Removes a recording that this command made.
void probe_recording_discard(struct output_folder *folder);
