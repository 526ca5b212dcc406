// Sends a recording's rows as it grows, in batches that each end with an empty line.
#pragma once

#include "export/clickhouse_rows.h"

// Goes on until the job is stopped or its output fails.
bool clickhouse_follow(struct export_job *job, const struct selection *whole_time, json_t *labels,
                       struct error *error);
