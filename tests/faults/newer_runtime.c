// Takes the place of the agent's profiler.c, and is that file but for one call: the runtime says
// that it is .NET 99.
#include "clr/info.h"

#define clr_get_runtime_information(info, instance, type, major, ...) \
    (clr_get_runtime_information(info, instance, type, major, __VA_ARGS__), *(major) = 99)

#include "agent/core/profiler.c" // NOLINT(bugprone-suspicious-include)
