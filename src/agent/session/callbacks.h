// The agent's side of the profiling API: the functions that the runtime calls, on any thread.
#pragma once

#include "clr/com.h"

// The object that the runtime calls: an ICorProfilerCallback11. It is static. `is_asked_beside`
// says that the runtime asked for the class that loads beside another profiler, as a
// notification-only one.
struct com_object *callbacks_object(bool is_asked_beside);
