// A reducer that tells of each process when its start ended, and whether its warm-up is over.
// Warm-up is the time in which the runtime optimises hot methods in the background.
#pragma once

#include "analysis/read/pass.h"
#include "record/start.h"

enum warmth {
    WARMTH_UNKNOWN, // too little was recorded to tell
    WARMTH_WARMING,
    WARMTH_WARM,
    WARMTH_COUNT
};

// Times are the process's own.
struct warm_up {
    struct cost cost; // of all compilations in the background
    uint64_t first_ns;
    uint64_t busy_until_ns; // the latest of those in a busy second; 0 if no second was busy
    uint64_t second, second_jit_ns;
};

struct process_phases {
    uint64_t pid;
    uint64_t offset_ns; // of the process in the recording
    bool has_start;     // it was recorded from its launch, and that time is selected
    struct start_end start;
    struct warm_up warm_up;
    enum warmth warmth;
    uint64_t seen_ns; // how far the records reach
};

// Set `selection` and zero the rest.
struct phases {
    struct selection selection;
    struct buffer processes; // a struct process_phases for each of the survey's processes

    // The rest is about the process being read.
    const struct survey *survey;
    struct start_clock clock;
    struct warm_up warm_up;
};

// `survey` is the one that the same reading fills.
struct reducer phases_reducer(struct phases *phases, const struct survey *survey);
void phases_free(struct phases *phases);
// The phases of the process being read, as they stand at the event's time.
struct process_phases phases_review(const struct phases *phases, const struct event *event);

static inline const struct process_phases *phases_at(const struct phases *phases, size_t index)
{
    return index < phases->processes.size / sizeof(struct process_phases)
               ? (const struct process_phases *)phases->processes.data + index
               : NULL;
}

// The share of a processor that the JIT took in the background, from its first work until `to_ns`.
double warm_up_share(const struct warm_up *warm_up, uint64_t to_ns);
