// The list of all features (core/feature.h), and what their members add up to. The list is
// constant, so any thread may walk it.
#pragma once

#include "agent/core/feature.h"

extern const struct feature *const all_features[];
extern const size_t feature_count;

// Calls that member of each feature that has it, as in FEATURES_CALL(module_loaded, (module)).
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FEATURES_CALL(member, arguments)              \
    do {                                              \
        for (size_t i_ = 0; i_ < feature_count; i_++) \
            if (all_features[i_]->member)             \
                all_features[i_]->member arguments;   \
    } while (0)

#define FEATURES_CALL_IN_REVERSE(member, arguments) \
    do {                                            \
        for (size_t i_ = feature_count; i_-- > 0;)  \
            if (all_features[i_]->member)           \
                all_features[i_]->member arguments; \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses)

// Call it before the first callback, and before threads_init.
void features_init(void);
// The events of an idle agent, or of one that records with these bits of enum process_feature.
struct events features_events(bool is_recording, uint64_t bits);
bool features_forbid_inlining(struct method_ref callee, bool caller_is_generated);
hresult features_give_body(struct method_ref method, struct clr_function_control *control);
