// Turns the runtime's Started and Finished callbacks into rows of the recording. A row is the
// record of one compilation. Unless a function says otherwise, it runs in its callback, on the
// compiling thread.
#pragma once

#include "agent/core/feature.h"
#include "agent/core/thread.h"
#include "base/span.h"
#include "clr/info.h"
#include "control/messages.h"
#include "record/records.h"

extern const struct feature compilations_feature;

// How the folders above this one hear of compilations. See the same names in struct feature.
struct compilation_observer {
    void (*described)(struct active_jit *jit);
    void (*failed)(const struct active_jit *jit);
};

// Call it before the first callback.
void compilations_observe(struct compilation_observer observer);

// `callback` is the frame of the callback that the runtime made.
void compilation_started(function_id function, rejit_id version,
                         const struct native_frame *callback);
void dynamic_compilation_started(function_id function, struct span il,
                                 const struct native_frame *callback);
void compilation_finished(function_id function, rejit_id version, hresult status);
// Writes the row of code that was compiled before the attach, on the housekeeping thread.
void compilation_record_earlier(struct clr_function function, uintptr_t address,
                                bool is_later_tier);
// The same for a method without metadata. `body` is NULL if its IL is not known.
void compilation_record_earlier_dynamic(const struct earlier_method *method,
                                        const struct record *body);

struct inlining_offer {
    struct method_ref callee;
    bool caller_is_generated; // it is dynamic or collectible code
};

// The JIT asks whether it may inline this function. Notes that for the thread's compilation, and
// describes the question. False if the runtime does not say which method it is.
bool compilation_offer_inlinee(function_id callee, struct inlining_offer *offer);
