// How a part of the agent plugs into the session and the runtime's callbacks. It defines one
// constant `struct feature`, and session/features.c lists them all. Every member is optional.
//
// The features are called in the order of that list, except where a member says "in reverse".
// They are called whatever the session records, so each checks session_has for itself.
#pragma once

#include "base/clock.h"
#include "base/span.h"
#include "clr/info.h"

#define TICK_NS (100 * NS_PER_MS)

// The longest that an attach may hold up one of the program's first calls.
enum {
    LONGEST_HOLD_MS = 250
};

struct active_jit;
struct module;
struct native_frame;
struct thread;

// The two halves of the runtime's event mask (clr/info.h).
struct events {
    uint32_t low, high;
};

struct feature {
    struct events events_always; // also while an attached agent is idle
    struct events events_while_recording;
    // Unless 0, it needs the latter only with one of these bits of enum process_feature.
    uint64_t events_need;
    struct events events_from_launch; // which the runtime allows no attached profiler

    // Before any other member, and again if an attach is retried. Add thread parts here (thread.h),
    // which is also how a feature learns that a thread has ended.
    void (*init)(void);

    // The life of a session, in this order. They run on the launching thread or on the
    // housekeeping thread, never on two at once.
    void (*prepare)(void); // its clock and features are set, but nothing can be written yet
    void (*start)(void);   // the journal is open, but no compilation is recorded yet
    void (*started)(void); // it is open
    void (*tick)(void);    // every TICK_NS, or later while a client is being served
    void (*finish)(void);  // in reverse, just before the end record; also as the process exits
    void (*stop)(void);    // in reverse, once the journal is closed; only after an attach
    void (*forget)(void);  // in reverse, once the runtime sends only an idle agent's events

    // In reverse, before `finish`, on the thread that ends the process. The agent may be idle, and
    // a tick may be running.
    void (*process_exiting)(void);

    // The rest run in the runtime's callbacks, on the program's threads, with or without a session.
    void (*module_loaded)(const struct module *module);
    void (*assembly_unloading)(void);
    void (*module_unloading)(module_id module); // in reverse

    // At a method's first call, the runtime has found precompiled code for it and checks whether
    // that holds. The second follows only if so. Both come only from a launch.
    void (*precompiled_found)(function_id function);
    void (*precompiled_accepted)(function_id function);
    // A compilation of the session has been named, and its row is not written yet.
    void (*compilation_described)(struct active_jit *jit);
    void (*compilation_failed)(const struct active_jit *jit);
    // One true forbids it. The caller is generated if it is dynamic or collectible code.
    bool (*forbids_inlining)(module_id module, uint32_t token, bool caller_is_generated);

    // The runtime wants the IL for a ReJIT. The first feature that returns true has answered.
    bool (*give_body)(struct method_ref method, struct clr_function_control *control,
                      hresult *status);
    // `function` is 0 if the failure concerns the whole method.
    void (*rejit_failed)(module_id module, uint32_t token, function_id function, hresult status);

    // An event of an EventPipe session that the agent started.
    void (*event_delivered)(uint32_t event_id, struct span payload);
    // The runtime looks for a handler. Exceptions are passed on only for a thread that the agent
    // knows already. `callback` is the frame of the callback that the runtime made.
    void (*exception_searching)(struct thread *thread, const struct native_frame *callback);

    // These must be quick, and wait for nothing; only a walk of the heap does otherwise. The
    // program is paused during most collections, and none can start until the last two have
    // returned.
    void (*suspension_changed)(bool is_suspended); // only with MONITOR_SUSPENDS
    void (*collection_started)(uint64_t generation, bool is_induced);
    void (*collection_finished)(void);
    void (*dynamic_method_freed)(function_id function);
    void (*exception_thrown)(struct thread *thread, const struct native_frame *callback);
};
