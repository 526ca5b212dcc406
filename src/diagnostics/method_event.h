// The payloads of the runtime's events about one method. Texts are UTF-16, and lie in the payload.
#pragma once

#include "base/span.h"

#include <stdbool.h>
#include <stdint.h>

struct method_event {
    uint64_t method, module, address;
    uint32_t token, code_bytes, il_bytes;
    bool is_dynamic, is_jitted;
    bool is_helper; // code of the runtime's own, which is no method
    unsigned tier;  // an enum compilation_tier
    struct span type, name, signature;
};

// Both return false for a payload that is too short.
// For the start of a compilation.
bool method_event_parse_start(struct span payload, struct method_event *method);
// For code that is loaded, unloaded, or listed by a rundown.
bool method_event_parse(struct span payload, struct method_event *method);
