// Keeps track of the compilations that are under way, times them, and notices those that fail.
// They nest on a thread, because the JIT runs managed code, such as an AssemblyResolve handler,
// that must be compiled in turn.
//
// A function that takes a thread or an active JIT runs on that thread. The others may run on any.
// `callback` is always the frame of the callback that the runtime made.
#pragma once

#include "agent/jit/bodies.h"

// Call both before the first callback. The first adds the thread part. The observer hears of each
// failed compilation before its row is written.
void active_jits_init(void);
void active_jits_observe_failures(void (*observer)(const struct active_jit *jit));

// NULL if the thread is NULL, or is compiling nothing.
struct active_jit *active_jits_innermost(const struct thread *thread);
// Takes the compilation over as the thread's innermost, and starts its clock. An outermost one may
// wait at the JIT gate first.
void active_jits_push(struct thread *thread, struct active_jit *jit,
                      const struct native_frame *callback);
// Stops the clock of the innermost, and hands it back for the caller to complete and finish.
struct active_jit *active_jits_pop(struct thread *thread, uint64_t now);
// Writes the row of one that was popped or never pushed, and frees it.
void active_jit_finish(struct active_jit *jit, enum compilation_status status);
// Writes it as unfinished, with a body that the caller has described.
void active_jit_write_early(struct active_jit *jit, const struct body *body);
void active_jit_set_tier(struct active_jit *jit, uint64_t tier);

// When the JIT rejects a method it throws, and the runtime sends no callback. This fails each
// compilation whose native frame is no longer on the stack. It spares one that merely has an
// exception thrown and caught inside it.
void active_jits_fail_abandoned(struct thread *thread, const struct native_frame *callback);
// Only notes those compilations and the time, for the call above to finish. It takes no lock.
void active_jits_note_abandoned(struct thread *thread, const struct native_frame *callback);
// Fails the innermost if a new compilation starts at exactly its depth, and so has replaced it.
void active_jits_fail_same_depth(struct thread *thread, const struct native_frame *callback);

// The runtime has freed this dynamic method.
void active_jits_forget(function_id function);
// Whether the open session is recording a compilation of this function just now.
bool active_jits_include(function_id function);
// Waits, for a few seconds at most, until the compilations now under way have ended.
void active_jits_wait_for_current(void);
// Writes as unfinished those that have taken at least this long, in case the process ends.
void active_jits_write_unfinished(uint64_t least_age_ns);
