// Finds the tier of each compilation, under --tiers. The profiling API does not tell it; the
// runtime's MethodLoad event does, and an in-process EventPipe session delivers that on the
// compiling thread just before the Finished callback.
#pragma once

#include "agent/core/feature.h"

extern const struct feature tiers_feature;
