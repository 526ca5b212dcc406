#include "export/export.h"

bool export_survey(struct export_job *job, struct error *error)
{
    return lifetimes_read(&job->lifetimes, job->recording, &job->selection, &job->survey, error);
}

bool export_pass(struct export_job *job, const struct reducer *reducers, size_t count,
                 enum cursor_bodies bodies, struct error *error)
{
    const struct pass pass = {
        .recording = job->recording,
        .selection = job->selection,
        .bodies = bodies,
        .reducers = reducers,
        .reducer_count = count,
    };
    return pass_run_again(&pass, error);
}

enum reduction export_row_done(struct export_job *job)
{
    job->rows++;
    return output_drain(job->output) ? REDUCE_MORE : REDUCE_ENOUGH;
}
