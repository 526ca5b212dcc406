// Works out from a method's metadata whether it can be probed, and how. The runtime accepts a
// request for almost anything, and then silently does nothing for many kinds of method. Call it in
// a callback or on the housekeeping thread.
#pragma once

#include "agent/runtime/modules.h"
#include "record/probe_records.h"

struct probe_plan {
    enum probe_cause refusal;
    hresult status; // what the runtime documents for that refusal, if anything
    enum probe_timing timing;
    bool can_be_inlined;
    // Whether the code that counts can be inlined at all, and into generated code. That code is the
    // method's own, or else its MoveNext.
    bool can_hide_calls, fits_generated_code;
    bool is_non_versionable;
    bool is_generic;
    // For TIMING_TASK, unless the method is runtime-async: the state machine's MoveNext, and its
    // tokens for two of its fields.
    uint32_t move_next, state_field, builder_field;
};

struct probe_plan probe_plan_make(const struct module *module, uint32_t token);
