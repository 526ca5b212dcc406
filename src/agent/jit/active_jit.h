// An active JIT is one compilation, from the runtime's Started callback until its row is written.
// It belongs to the compiling thread. Once active_jits.h lists it, other threads may read it under
// that module's lock.
#pragma once

#include "agent/core/thread.h"
#include "agent/runtime/dynamic_info.h"
#include "agent/runtime/modules.h"
#include "metadata/signature.h"

struct active_jit {
    uint64_t session; // 0 if it began while the agent was idle; then it has no row
    function_id function;
    rejit_id version;
    struct record_compilation row; // its record, as far as that is known
    struct buffer name, signature, il;
    struct buffer instantiation, inlining; // as the row has them
    struct definition *image, *jit_stack, *creator;
    // A struct method_ref for each method that was offered for inlining, though the JIT may have
    // decided against it. They are kept only if the body is to be recorded.
    struct buffer inlinees;
    uint64_t name_hash;                // of a dynamic method, as the hooks saw its name
    struct dynamic_info *dynamic_info; // NULL unless the hooks saw the method
    struct probe *probe;               // the method's, if any; only the probes set and read this
    bool is_generated;                 // dynamic, a stub, or from a module that has no file
    bool has_unknown_inlinee;
    bool has_signature;
    struct method_signature method_signature;
    module_id module, collectible_module;
    uint64_t module_serial; // the agent's own id for `module`, which is never reused

    // The rest belongs to active_jits.c.
    struct active_jit *outer;
    struct active_jit *previous, *next; // among those of all threads
    const struct native_frame *jit_frame;
    uintptr_t jit_return_address;
    uint64_t serial;
    bool is_written_as_unfinished;
    atomic_bool is_freed;
    uint8_t storage[3]
                   [144]; // for the first buffers; the whole still fits malloc's per-thread cache
};

// The id for a compilation's row. Any thread may call it.
uint64_t compilation_new_id(void);

// NULL when memory runs out.
struct active_jit *active_jit_new(const struct thread *thread, function_id function,
                                  rejit_id version);
void active_jit_free(struct active_jit *jit);

// A failure may be noticed late. This gives the method's module only while the runtime's ids for
// the method, and so for all that it refers to, are still good. Otherwise it returns NULL.
const struct module *active_jit_module(const struct active_jit *jit);
// Whether it belongs to the session that is open.
bool active_jit_is_recorded(const struct active_jit *jit);
