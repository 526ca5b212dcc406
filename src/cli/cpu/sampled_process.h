// The samples of one process, on their way into its folder. It is for one thread.
#pragma once

#include "cli/cpu/library_map.h"
#include "os/sampler.h"
#include "record/sample_file.h"

// Zeroed memory is one without a folder.
struct sampled_process {
    struct library_map libraries;
    struct buffer waiting; // its samples since the last store
    uint64_t lost;
    bool has_exited;

    struct buffer path; // of its file; empty until its folder is found
    uint64_t started_unix_ns;
    struct sample_encoder encoder;
    uint64_t seen, written_bytes;
    bool has_stopped;
};

void sampled_process_free(struct sampled_process *process);
// Keeps a copy of the sample until the next store.
void sampled_process_add(struct sampled_process *process, const struct sampler_event *sample,
                         uint64_t unix_ns);
// Appends what waits to the file, or drops it if there is no folder yet. The larger the file, the
// fewer samples are kept, so that it stays under `most_bytes`. Returns an errno.
int sampled_process_store(struct sampled_process *process, uint64_t most_bytes);
