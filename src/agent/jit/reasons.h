// Gives each ordinary compilation its reason. That takes the runtime's news of precompiled code,
// which only a launch brings. So after an attach the reasons are unknown.
#pragma once

#include "agent/core/feature.h"

extern const struct feature reasons_feature;
