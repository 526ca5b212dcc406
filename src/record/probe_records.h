// The records of probes. A *set* is the probes of one request. A *probe* is one method definition,
// and keeps its id in every set. "record/records.h" has the conventions for all records.
#pragma once

#include "base/codec.h"

enum probe_state {
    PROBE_LISTED, // it could be probed, but only the list was asked for
    PROBE_PENDING,
    PROBE_APPLIED,
    PROBE_REFUSED, // foreseen by the agent
    PROBE_FAILED,  // reported by the runtime
    PROBE_UNKNOWN, // never written; readers use it for a pending probe whose process died
    PROBE_STATE_COUNT
};

// Why a probe was refused or failed.
enum probe_cause {
    CAUSE_NONE,
    CAUSE_STATUS, // the record's `status` is the only explanation
    CAUSE_ABSTRACT,
    CAUSE_PINVOKE,
    CAUSE_RUNTIME_PROVIDED, // an internal call, a delegate's Invoke, an unsafe accessor
    CAUSE_INTRINSIC,
    CAUSE_VARIABLE_ARGUMENTS,
    CAUSE_AGENT_HOOK,
    CAUSE_STATE_MACHINE,     // an async method's MoveNext; probe the async method instead
    CAUSE_NOTIFICATION_ONLY, // another profiler holds the slot
    CAUSE_REWRITE,           // the rewritten IL failed the agent's own check; see `detail`
    CAUSE_JIT_REJECTED,      // the JIT threw on the rewritten method, which was then reverted
    CAUSE_PATCHED,           // another library has detoured the method's code
    CAUSE_DEEP,              // the probe was removed from a deep recursion, to spare the stack
    CAUSE_NO_TIME,           // the probes before it took all the time that placing may take
    CAUSE_COUNT
};

enum probe_timing {
    TIMING_NONE, // only counting was asked for
    TIMING_CALL,
    TIMING_TASK,             // an async method, until its task completes
    TIMING_SYNCHRONOUS_PART, // it returns a task or is async, and cannot be followed to the end
    TIMING_TAIL_CALLS,       // counted but not timed
    TIMING_COUNT
};

// Why the figures of a probed method may lack some calls. "It" is that method.
enum probe_gap {
    GAP_EARLIER_COPY = 1 << 0, // it cannot be ruled out that code from before the probe inlined it
    GAP_GENERATED_CALLER = 1 << 1, // it is inlined into dynamic or collectible code
    GAP_PRECOMPILED = 1 << 2,      // [NonVersionable]: inlined into ReadyToRun code without trace
    GAP_JUST_LOADED = 1 << 3,      // its ReadyToRun inliners were found a moment after they loaded
    GAP_RETRIED = 1 << 4,          // the runtime took it only at a later attempt
    GAP_DEEP = 1 << 5,             // it recursed deeply, so its calls are counted but not timed
    GAP_DEEP_CALLER = 1 << 6,      // a deep recursion went back to code that may have inlined it
    GAP_PATCHED = 1 << 7,          // another library detoured it while the probe was in place
    GAP_HIDDEN_PATCH = 1 << 8,     // it is generic, and another library may have detoured it
    GAP_UNLISTED = 1 << 9,         // it is generic, and earlier collectible code was not listed
    // The next three come with GAP_EARLIER_COPY, and say why there may well be a copy.
    GAP_EARLIER_GENERATED_CALLER = 1 << 10, // code generated before the attach is apt to call it
    GAP_RUNNING_LOOP = 1 << 11,             // a loop that may have been running for long calls it
    GAP_CALLERS_UNREAD = 1 << 12,           // it has too many callers to tell
};

// The state of one probe of one set. A later record replaces an earlier one.
struct record_probe {
    uint64_t set;
    uint64_t probe;
    uint64_t time_ns;
    uint64_t is_final;
    uint64_t state;
    uint64_t cause;
    uint64_t status; // an HRESULT, or 0
    uint64_t timing;
    uint64_t gaps;
    uint64_t token;
    uint64_t calls;
    uint64_t completed; // the calls that ended while timed; the figures below are of those
    uint64_t throws;
    uint64_t total_ns;
    uint64_t p50_ns, p99_ns, max_ns;
    struct span name;
    struct span signature;
    struct span module;
    struct span detail;
    struct span instead; // callees that can be probed where it is inlined, one to a line
    uint64_t is_callee;  // it is in the set only for the call tree, and has no figures of its own
};

static inline void record_probe_fields(struct codec *c, struct record_probe *r)
{
    codec_number(c, &r->set);
    codec_number(c, &r->probe);
    codec_number(c, &r->time_ns);
    codec_number(c, &r->is_final);
    codec_choice(c, &r->state, PROBE_UNKNOWN);
    codec_number(c, &r->cause);
    codec_number(c, &r->status);
    codec_choice(c, &r->timing, TIMING_COUNT);
    codec_number(c, &r->gaps);
    codec_number(c, &r->token);
    codec_number(c, &r->calls);
    codec_number(c, &r->completed);
    codec_number(c, &r->throws);
    codec_number(c, &r->total_ns);
    codec_number(c, &r->p50_ns);
    codec_number(c, &r->p99_ns);
    codec_number(c, &r->max_ns);
    codec_bytes(c, &r->name);
    codec_bytes(c, &r->signature);
    codec_bytes(c, &r->module);
    codec_bytes(c, &r->detail);
    codec_bytes(c, &r->instead);
    codec_number(c, &r->is_callee);
}

enum probe_set_phase {
    SET_PLACED,
    SET_ENDED,
    SET_EXPIRED,
    SET_PHASE_COUNT
};

// Follows the records of the set's probes, once when they have been placed and once when they have
// ended. A record with a `total` only reports the progress of placing or removing them.
struct record_probe_set {
    uint64_t set;
    uint64_t time_ns;
    uint64_t phase;
    uint64_t started_ns;
    uint64_t slower_than_ns;
    uint64_t left_out;    // matches in modules loaded later, for which the limit had no room
    struct span patterns; // one to a line
    uint64_t done, total; // probes
    uint64_t is_removing;
};

static inline void record_probe_set_fields(struct codec *c, struct record_probe_set *r)
{
    codec_number(c, &r->set);
    codec_number(c, &r->time_ns);
    codec_choice(c, &r->phase, SET_PHASE_COUNT);
    codec_number(c, &r->started_ns);
    codec_number(c, &r->slower_than_ns);
    codec_number(c, &r->left_out);
    codec_bytes(c, &r->patterns);
    // Only a record of progress has the remaining fields.
    if (c->out && !r->total)
        return;
    codec_number(c, &r->done);
    codec_number(c, &r->total);
    codec_number(c, &r->is_removing);
}

enum tree_flag {
    TREE_IS_FULL = 1 << 0,       // some paths of calls got no node
    TREE_LACKS_CALLEES = 1 << 1, // there were more than the limit
};

// The calls of one method on one path from a root.
struct tree_node {
    uint64_t id, caller; // a root has caller 0
    uint64_t probe;
    uint64_t calls, completed; // the times are of the completed ones
    uint64_t total_ns, self_ns;
};

static inline void tree_node_fields(struct codec *c, struct tree_node *r)
{
    codec_number(c, &r->id);
    codec_number(c, &r->caller);
    codec_number(c, &r->probe);
    codec_number(c, &r->calls);
    codec_number(c, &r->completed);
    codec_number(c, &r->total_ns);
    codec_number(c, &r->self_ns);
}

// The call tree of a set. A later record replaces an earlier one.
struct record_tree {
    uint64_t set;
    uint64_t time_ns;
    uint64_t depth;
    uint64_t flags;
    struct span nodes; // tree_node_fields, one after the other
    struct span edges; // pairs of probes, of which the IL of the first may call the second
};

static inline void record_tree_fields(struct codec *c, struct record_tree *r)
{
    codec_number(c, &r->set);
    codec_number(c, &r->time_ns);
    codec_number(c, &r->depth);
    codec_number(c, &r->flags);
    codec_bytes(c, &r->nodes);
    codec_bytes(c, &r->edges);
}

// Written for every ReJITError callback, and for each instantiation that the runtime skips without
// reporting an error.
struct record_rejit_error {
    uint64_t time_ns;
    uint64_t probe; // 0 if it is about no probe
    uint64_t status;
    uint64_t token;
    uint64_t is_foreseen;
    struct span module;        // empty if the runtime gave none that the agent knows
    struct span method;        // likewise
    struct span instantiation; // empty if the error is about the whole method
};

static inline void record_rejit_error_fields(struct codec *c, struct record_rejit_error *r)
{
    codec_number(c, &r->time_ns);
    codec_number(c, &r->probe);
    codec_number(c, &r->status);
    codec_number(c, &r->token);
    codec_number(c, &r->is_foreseen);
    codec_bytes(c, &r->module);
    codec_bytes(c, &r->method);
    codec_bytes(c, &r->instantiation);
}

enum argument_kind {
    ARGUMENT_NUMBER, // `text` is a JSON number
    ARGUMENT_BOOLEAN,
    ARGUMENT_TEXT, // a string, a char, NaN or an infinity
    ARGUMENT_NULL,
    ARGUMENT_WITHHELD, // a string, in a recording without strings
    ARGUMENT_KIND_COUNT
};

struct slow_argument {
    uint64_t kind;
    struct span name;
    struct span text;
};

static inline void slow_argument_fields(struct codec *c, struct slow_argument *r)
{
    codec_choice(c, &r->kind, ARGUMENT_KIND_COUNT);
    codec_bytes(c, &r->name);
    codec_bytes(c, &r->text);
}

// A call that took longer than its set's `slower_than_ns`. It is written when the set ends.
struct record_slow_call {
    uint64_t set;
    uint64_t probe;
    uint64_t time_ns; // of its end
    uint64_t duration_ns;
    uint64_t thread;
    uint64_t threw;
    uint64_t stack;        // for an async method, that of its completion
    struct span arguments; // slow_argument_fields, one after the other
};

static inline void record_slow_call_fields(struct codec *c, struct record_slow_call *r)
{
    codec_number(c, &r->set);
    codec_number(c, &r->probe);
    codec_number(c, &r->time_ns);
    codec_number(c, &r->duration_ns);
    codec_number(c, &r->thread);
    codec_number(c, &r->threw);
    codec_number(c, &r->stack);
    codec_bytes(c, &r->arguments);
}
