// Takes the samples of `--cpu`, and keeps those of each recorded process in its folder. If the
// kernel forbids sampling, the recorder does nothing, and closing it says why.
#pragma once

#include "base/map.h"
#include "cli/common/warnings.h"
#include "os/sampler.h"

#include <pthread.h>

// clang-format off
#define CPU_OPTION(type, member) \
    {"--cpu", TAKE_FLAG(type, member), \
     .help = "sample CPU time, and charge generated code to its site"}
// clang-format on

// Zeroed memory is one that was not asked for, which all but the first two calls accept.
struct cpu_recorder {
    const char *recording;
    pid_t only_pid;      // after an attach, where the folder may be named by another pid
    uint64_t most_bytes; // of one file
    bool is_open;
    struct sampler sampler;
    uint64_t clock_offset_ns; // from CLOCK_MONOTONIC to the time since 1970
    struct map processes;     // by pid
    uint32_t busiest_pid;
    struct buffer events;
    uint64_t stored_ns;
    struct error failure;

    pthread_t thread;
    bool has_thread;
    pthread_mutex_t lock;
    pthread_cond_t ending;
    bool is_ending;
};

// Call this before the fork. `max_bytes` is the recording's size cap, or 0 for the default.
void cpu_recorder_open_for_children(struct cpu_recorder *recorder, const char *recording,
                                    uint64_t max_bytes);
void cpu_recorder_open_for_process(struct cpu_recorder *recorder, const char *recording,
                                   uint64_t max_bytes, pid_t pid, int process);

// Either call the first ten times a second, or have a thread do that with the second.
void cpu_recorder_pump(struct cpu_recorder *recorder);
void cpu_recorder_start_thread(struct cpu_recorder *recorder);
void cpu_recorder_close(struct cpu_recorder *recorder, struct warnings *warnings);
