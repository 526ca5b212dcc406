// The C functions that probed methods call, on the program's threads.
//
// Those of type probe_call are called as if they were managed code, which passes these arguments in
// the same registers (arch/arch.h). That needs no transition, and so costs a few nanoseconds, also
// in a fault handler and in code built for debugging. The thread stays in cooperative mode
// meanwhile: objects cannot move, and a collection waits, so these must be brief and must not call
// the runtime. Nor may they write to the recording, or take a lock that is held across a write.
#pragma once

#include "agent/probes/probe.h"

// The comments below give what `first` and `second` hold, and the result. Those that return a
// duration return 0 unless the call is slow enough to keep.
typedef uint64_t probe_call(struct probe *probe, uint64_t first, uint64_t second);

// () -> 1 and () -> the start. Either returns 0 if probe_deep must be called.
probe_call probe_count, probe_enter;
// Like probe_count, for the stub that starts an async method. It does not count.
probe_call probe_watch_depth;
// Called through a real transition; see probe_depth.h. Returns the start.
uint64_t probe_deep(struct probe *probe);
// (start, threw) -> duration
probe_call probe_leave;

// In an async method's MoveNext. `task` is the hash code of the object that stands for the call.
// Its calls are counted here, because the stub that starts it is often inlined, and MoveNext never.
// (state) -> 0, and (state) -> the start, or 0 if the method is being resumed
probe_call probe_task_count, probe_task_enter;
// (start, task)
probe_call probe_task_suspended;
// (start, task) -> duration
probe_call probe_task_succeeded, probe_task_faulted;
