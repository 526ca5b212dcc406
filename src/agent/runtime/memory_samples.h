// Samples the process's resident memory over the session.
#pragma once

#include "agent/core/feature.h"

extern const struct feature memory_samples_feature;

// Takes one sample now, which the journal's next write carries. Any thread may call it.
void memory_sample_take(void);
