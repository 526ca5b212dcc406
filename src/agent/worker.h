// Runs jobs on a thread that the runtime does not manage. On its own threads, the runtime refuses
// most calls outside a callback, and ReJIT must not be requested there at all.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef void worker_job(void *argument);

// Returns when the job is done. False if it could not be run.
bool worker_call(worker_job *job, void *argument);
// Gives up waiting after `limit_ms`; the job still runs, so its argument must last.
bool worker_call_within(worker_job *job, void *argument, uint64_t limit_ms);

enum job_outcome {
    JOB_DONE,
    JOB_OVERDUE, // it still runs, or will
    JOB_REFUSED  // it never runs
};

// For a job that may block on one of the program's locks. It gets a second thread, so that no other
// job waits behind it, and is refused while an earlier one is overdue.
enum job_outcome worker_call_aside(worker_job *job, void *argument, uint64_t limit_ms);

// Starts a detached thread on which none of the program's signals land.
bool own_thread_start(void *(*body)(void *));
