#include "export/export.h"

bool export_pass(struct export_job *job, const struct reducer *reducers, size_t count,
                 enum cursor_bodies bodies, struct error *error)
{
    const struct pass pass = view_pass(&job->view, reducers, count, bodies);
    return view_read(&job->view, &pass, error);
}

enum reduction export_row_done(struct export_job *job)
{
    job->rows++;
    return output_drain(job->output) ? REDUCE_MORE : REDUCE_ENOUGH;
}
