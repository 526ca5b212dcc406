// Runs jobs on a thread that the runtime does not manage. On its own threads the runtime refuses
// most calls outside a callback, and ReJIT must not be requested there at all.
//
// Any thread but the worker may hand in a job, and waits for it up to a limit. A job that is late
// still runs, so its argument must outlast the wait: keep it static, or let the job free it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef void worker_job(void *argument);

// False if the job is not done after `limit_ms`, or could not be queued at all.
bool worker_call_within(worker_job *job, void *argument, uint64_t limit_ms);

enum job_outcome {
    JOB_DONE,
    JOB_OVERDUE, // it still runs, or will
    JOB_REFUSED  // it never runs
};

// For a thread of the program. The job is refused while an earlier one is overdue, so that a worker
// that is stuck does not cost the program the whole limit again and again.
enum job_outcome worker_call_unless_late(worker_job *job, void *argument, uint64_t limit_ms);
// For a job that may block on one of the program's locks. It is refused in the same way, and runs
// on a spare thread, so that no other job waits behind it.
enum job_outcome worker_call_on_spare(worker_job *job, void *argument, uint64_t limit_ms);
