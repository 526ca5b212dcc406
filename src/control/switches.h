// The recording switches: the on-or-off options that choose what the agent records. `run` and `env`
// pass a switch to the agent as an environment variable, and `attach` as a feature bit. The table
// is constant, so any thread may read it.
#pragma once

#include "record/records.h"

// The features of a recording for which no switch is given.
#define DEFAULT_FEATURES ((uint64_t)FEATURE_HOOKS)

struct recording_switch {
    const char *option;   // with its dashes
    const char *variable; // any number but 0 turns the switch on
    enum process_feature feature;
    bool clears_feature; // the feature is one of the defaults, and the switch turns it off
    bool attach_allows;
    const char *help; // may have several lines
};

// The switches in the order in which the help lists them. Returns NULL past the last.
const struct recording_switch *switches_at(size_t index);
// The features that this process's environment asks for.
uint64_t switches_from_environment(void);
// A sentence for the user if two of the features exclude each other, or else NULL.
const char *switches_find_conflict(uint64_t features);

// Returns `features` with the switch turned on.
uint64_t switch_apply(const struct recording_switch *row, uint64_t features);
bool switch_is_on(const struct recording_switch *row, uint64_t features);
