// The agent's place in the runtime that loaded it: the interface through which it asks questions,
// the runtime's version, and how it was loaded. All of this is set once, before the runtime makes
// any other callback, and any thread may read it afterwards. Nothing is ever released, because
// callbacks arrive even while the process runs its exit handlers.
#pragma once

#include "clr/info.h"
#include "clr/versions.h"

struct profiler_arrival {
    void *runtime; // the object that the runtime passes to its profiler
    bool is_attached;
    bool is_notification_only;
};

// False if the runtime is too old. `major` gets its version in either case, or 0 if that is
// unknown.
bool profiler_connect(struct profiler_arrival arrival, uint16_t *major);
// After a start that failed. The library stays loaded, and a later attach may connect again.
void profiler_disconnect(void);
void profiler_note_shutdown(void);

// NULL while the agent is not connected.
struct clr_info *profiler_info(void);
const struct runtime_version *profiler_runtime(void);
// Such as "8.0.22".
const char *profiler_runtime_text(void);
// Whether the agent was loaded into a running process, and not at its launch.
bool profiler_is_attached(void);
// Whether another profiler holds the main slot. Only that one may change code.
bool profiler_is_notification_only(void);
bool profiler_allows_hot_reload(void);
bool profiler_is_shutting_down(void);
