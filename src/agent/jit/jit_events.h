// Finds the tier of each compilation under --tiers, and the JIT's decisions under --inlining. The
// profiling API tells neither. The runtime's events do, and an in-process EventPipe session
// delivers them on the compiling thread, before the Finished callback.
#pragma once

#include "agent/core/feature.h"

extern const struct feature jit_events_feature;

// Whether some method was compiled at tier 0, which shows that tiering is on.
bool jit_events_saw_tiering(void);
