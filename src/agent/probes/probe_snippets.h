// The pieces of IL that call the functions of probe_calls.h. They are appended to the caller's
// buffer, which is marked as failed if the module refuses a signature. Call them from
// GetReJITParameters.
#pragma once

#include "agent/probes/probe_calls.h"
#include "agent/runtime/emitter.h"
#include "metadata/signature.h"

enum {
    MOST_KEPT_ARGUMENTS = 8
};

// A parameter whose value a slow call keeps.
struct kept_argument {
    uint32_t position;
    enum element_type element;
    uint32_t local; // holds a copy from the method's start, or else
    uint32_t field; // of the state machine
};

struct snippets {
    struct probe *probe;
    struct emitter emitter;
    bool keeps_slow_calls;
    uint32_t time_local;
    struct kept_argument arguments[MOST_KEPT_ARGUMENTS];
    size_t argument_count;
};

// Lists the probed method's primitive and string parameters. False if its signature is malformed.
bool snippets_read_signature(struct snippets *snippets, struct method_signature *signature);

// A call is the probe, two more values that the caller pushes, and then this, which leaves a long.
void snippet_probe(const struct snippets *snippets, struct buffer *il);
void snippet_call(const struct snippets *snippets, struct buffer *il, probe_call *function);
// In a MoveNext, these push a long: the state, and the hash code of the task, which is 0 until the
// first await.
void snippet_state(const struct snippets *snippets, struct buffer *il);
void snippet_task(const struct snippets *snippets, struct buffer *il);
// Calls a function that takes the probe through a real transition, which leaves a long.
void snippet_transition(const struct snippets *snippets, struct buffer *il,
                        uint64_t (*function)(struct probe *));
// The same for one that also takes a local.
void snippet_transition_with(const struct snippets *snippets, struct buffer *il,
                             uint64_t (*function)(struct probe *, uint64_t), uint32_t local);
// Hands over the call whose duration is in `time_local`.
void snippet_slow_call(const struct snippets *snippets, struct buffer *il, bool threw);
// Takes the duration that a call left, and hands over the call if it is a slow one.
void snippet_after_end(const struct snippets *snippets, struct buffer *il, bool threw);
