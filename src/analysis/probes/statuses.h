// Says in words why a method is not probed, and what to do about it.
//
// An explanation is a plain value, and its advice is a static string.
#pragma once

#include "record/probe_records.h"

#define STATUS_MODULE_IS_DYNAMIC UINT32_C(0x8013137A)

struct explanation {
    char status[48];    // a name, or else the number in hexadecimal; "" if no status applies
    char reason[320];   // "" if there is nothing to explain; may hold unescaped text
    const char *advice; // NULL if there is nothing to explain
};

// Explains an HRESULT from the runtime.
struct explanation status_explain(uint32_t status);
struct explanation probe_explain(const struct record_probe *probe);

extern const char *const probe_state_words[PROBE_STATE_COUNT];
extern const char *const probe_timing_words[TIMING_COUNT];
