// Samples where other processes spend their processor time, through perf_event_open. The kernel
// does the sampling, so the program gets no signal. A sampler is for one thread at a time.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/reader.h"

#include <sys/types.h>

enum {
    SAMPLER_INTERVAL_NS = 1000000, // of a thread's own time, outside the kernel
    SAMPLER_LONGEST_REST_MS = 100, // between two drains, if nothing is to be lost
};

// Zeroed memory is safe to close.
struct sampler {
    struct buffer descriptors, rings;
    bool may_lack_threads; // threads kept starting while it was opened
};

// These two also cover the threads and processes that are started later. The first covers only the
// programs that children of this thread go on to execute. The error says what forbids sampling.
bool sampler_open_for_children(struct sampler *sampler, struct error *error);
bool sampler_open_for_process(struct sampler *sampler, int process, struct error *error);
void sampler_close(struct sampler *sampler);

// Appends what has come since the last call. The order holds only within one processor.
void sampler_drain(struct sampler *sampler, struct buffer *events);

enum sampler_event_kind {
    SAMPLER_OTHER,
    SAMPLER_SAMPLE,
    SAMPLER_MAPPING, // of code
    SAMPLER_EXIT,    // of a process
    SAMPLER_LOSS,
};

struct sampler_event {
    enum sampler_event_kind kind;
    uint32_t pid;
    uint64_t time_ns;  // of a sample, on CLOCK_MONOTONIC
    struct span chain; // uint64_t addresses: the instruction, and then the return addresses
    uint64_t start, size;
    struct span path; // empty if no file holds that code, as with the JIT's
    uint64_t lost;
};

bool sampler_next_event(struct reader *events, struct sampler_event *event);
// Offers the mappings of code that a process has now.
void sampler_list_mappings(pid_t pid, int process,
                           void (*take)(void *context, const struct sampler_event *mapping),
                           void *context);
