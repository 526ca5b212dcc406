// Records when the program's host has started, which ends a service's start. Both of .NET's hosts
// then call a method of theirs for the first time, and the runtime announces a first call whether
// it compiles the method or finds precompiled code. So this changes no code.
#pragma once

#include "agent/core/feature.h"

extern const struct feature readiness_feature;
