// A method body as a module stores it (ECMA-335 II.25.4): header, code, then exception clauses.
#pragma once

#include "base/span.h"

struct method_body {
    struct span code;
    uint32_t max_stack;
    uint32_t locals_token; // a StandAloneSig, or 0
    bool zeroes_locals;
    struct span sections; // from the first data section to the end of the given bytes; or empty
};

// `bytes` may reach past the body's end.
bool method_body_read(struct span bytes, struct method_body *body);
