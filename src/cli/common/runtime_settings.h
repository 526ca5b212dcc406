// The environment variables that steer the runtime's profilers, read as the runtime reads them.
#pragma once

#include "diagnostics/target.h"

// A variable with this suffix outranks the plain one.
#if defined(__aarch64__)
#define ARCHITECTURE_SUFFIX "_ARM64"
#else
#define ARCHITECTURE_SUFFIX "_64"
#endif

// .NET 8 to 10 read these with the prefix CORECLR_ alone, not with DOTNET_.
#define ENABLE_PROFILER "CORECLR_ENABLE_PROFILING"
#define PROFILER "CORECLR_PROFILER"
#define PROFILER_PATH "CORECLR_PROFILER_PATH"
#define ENABLE_LISTENERS "CORECLR_ENABLE_NOTIFICATION_PROFILERS"
#define LISTENERS "CORECLR_NOTIFICATION_PROFILERS"

// These look at what the target was started with, or with NULL at this process's environment.

// NULL if it is absent, which to the runtime includes empty.
const char *settings_get(const struct target *target, const char *name);
bool settings_is_on(const struct target *target, const char *name);
// The name of the variable that turns profilers off, or NULL.
const char *settings_profiler_veto(const struct target *target);
// Likewise for the diagnostics socket alone.
const char *settings_socket_veto(const struct target *target);
// Whether a main profiler is named and turned on, and is not ours.
bool settings_have_other_profiler(const struct target *target);
