// The tier of each compilation. The profiling API does not tell it; the runtime's MethodLoad event
// does, and an in-process EventPipe session delivers that on the compiling thread just before the
// Finished callback.
#pragma once

#include "base/span.h"

void tiers_start(void);
void tiers_event(uint32_t event_id, struct span payload);
