// Compilations in flight. They nest on a thread: the JIT runs managed code, such as an
// AssemblyResolve handler, which must be compiled in turn.
#pragma once

#include "agent/modules.h"
#include "agent/source.h"
#include "agent/thread.h"
#include "metadata/signature.h"

// A method that was offered for inlining. The JIT may still have decided against it.
struct inlinee {
    module_id module;
    uint32_t token;
};

struct flight {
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
    struct flight *outer;
    struct flight *previous, *next; // among those of all threads
    const struct native_frame *jit_frame;
    uintptr_t jit_return_address;
    uint64_t serial;
    bool announced;
    atomic_bool is_freed;
    uint8_t storage[3][160]; // keeps the whole within what malloc caches for each thread
};

uint64_t flights_new_id(void);

// NULL when memory runs out.
struct flight *flight_new(const struct thread *thread, function_id function, rejit_id version);
// Makes it the thread's innermost, and starts its clock. `callback` is the frame of the callback
// that the runtime made.
void flight_take_off(struct thread *thread, struct flight *flight,
                     const struct native_frame *callback);
// Removes the innermost and stops its clock. The caller completes its row.
struct flight *flight_land(struct thread *thread, uint64_t now);
// Records a flight that has landed, or never took off, and frees it.
void flight_finish(struct flight *flight, enum compilation_status status);
void flight_set_tier(struct flight *flight, uint64_t tier);
// Records the innermost as failed.
void flight_fail(struct thread *thread);

// The runtime sends no callback when the JIT rejects a method: it throws. This fails every flight
// whose native frame is no longer on the stack, and spares one that merely has an exception
// thrown and caught beneath it.
void flights_fail_abandoned(struct thread *thread, const struct native_frame *here);
// Only notes them and the time, for the call above to finish. It takes no lock.
void flights_note_abandoned(struct thread *thread, const struct native_frame *here);
// A compilation that starts at the very depth of the innermost one has taken its place.
void flights_fail_same_depth(struct thread *thread, const struct native_frame *callback);

// A failure may be noticed late. This gives the flight's module only while the runtime's ids for
// the method, and so for all that it refers to, are still good.
const struct module *flight_module(const struct flight *flight);
// The runtime has freed this dynamic method.
void flights_forget(function_id function);

// Whether it belongs to the session that is open.
bool flight_is_recorded(const struct flight *flight);
bool flights_include(function_id function);
// Waits, for a few seconds at most, until the compilations now under way have ended.
void flights_wait_for_present(void);

// Records as unfinished those that have been in flight for this long, in case the process ends.
void flights_announce(uint64_t least_age_ns);
