// Compilations in flight. They nest on a thread: the JIT runs managed code, such as an
// AssemblyResolve handler, which must be compiled in turn.
#pragma once

#include "agent/core/thread.h"
#include "agent/jit/source.h"
#include "agent/runtime/modules.h"
#include "metadata/signature.h"

// A method that was offered for inlining. The JIT may still have decided against it.
struct inlinee {
    module_id module;
    uint32_t token;
};

struct active_jit {
    uint64_t session; // 0 if it began while the agent was idle; then it has no row
    function_id function;
    rejit_id version;
    struct record_compilation row;
    struct buffer name, signature, il;
    struct definition *image, *jit_stack, *creator;
    struct buffer inlinees; // kept only if its body is to be recorded
    uint64_t name_hash;     // of a dynamic method, as the hooks saw its name
    struct source *source;
    struct probe *probe;
    bool is_generated; // dynamic, a stub, or from a module that has no file
    bool has_unknown_inlinee;
    bool has_signature;
    struct method_signature method_signature;
    module_id module, collectible_module;
    uint64_t module_serial;

    // The rest is private.
    struct active_jit *outer;
    struct active_jit *previous, *next; // among those of all threads
    const struct native_frame *jit_frame;
    uintptr_t jit_return_address;
    uint64_t serial;
    bool announced;
    atomic_bool is_freed;
    uint8_t storage[3][160]; // keeps the whole within what malloc caches for each thread
};

uint64_t active_jits_new_id(void);

// NULL when memory runs out.
struct active_jit *active_jit_new(const struct thread *thread, function_id function,
                                  rejit_id version);
// Makes it the thread's innermost, and starts its clock. `callback` is the frame of the callback
// that the runtime made.
void active_jit_begin(struct thread *thread, struct active_jit *jit,
                      const struct native_frame *callback);
// Removes the innermost and stops its clock. The caller completes its row.
struct active_jit *active_jit_end(struct thread *thread, uint64_t now);
// Records a flight that has landed, or never took off, and frees it.
void active_jit_finish(struct active_jit *jit, enum compilation_status status);
void active_jit_set_tier(struct active_jit *jit, uint64_t tier);
// Records the innermost as failed.
void active_jit_fail(struct thread *thread);

// The runtime sends no callback when the JIT rejects a method: it throws. This fails every flight
// whose native frame is no longer on the stack, and spares one that merely has an exception
// thrown and caught beneath it.
void active_jits_fail_abandoned(struct thread *thread, const struct native_frame *here);
// Only notes them and the time, for the call above to finish. It takes no lock.
void active_jits_note_abandoned(struct thread *thread, const struct native_frame *here);
// A compilation that starts at the very depth of the innermost one has taken its place.
void active_jits_fail_same_depth(struct thread *thread, const struct native_frame *callback);

// A failure may be noticed late. This gives the flight's module only while the runtime's ids for
// the method, and so for all that it refers to, are still good.
const struct module *active_jit_module(const struct active_jit *jit);
// The runtime has freed this dynamic method.
void active_jits_forget(function_id function);

// Whether it belongs to the session that is open.
bool active_jit_is_recorded(const struct active_jit *jit);
bool active_jits_include(function_id function);
// Waits, for a few seconds at most, until the compilations now under way have ended.
void active_jits_wait_for_present(void);

// Records as unfinished those that have been in flight for this long, in case the process ends.
void active_jits_announce(uint64_t least_age_ns);
