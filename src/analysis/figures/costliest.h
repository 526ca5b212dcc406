// A reducer that keeps the compilations that took longest.
//
// Its state starts zeroed, and owns copies of the names until costliest_free.
#pragma once

#include "analysis/read/pass.h"

enum {
    COSTLIEST_COUNT = 20
};

struct costly_method {
    uint64_t id;
    uint64_t jit_ns;
    uint64_t code_bytes;
    bool has_code;
    struct buffer name;
    struct buffer signature;
    struct buffer module;
};

struct costliest {
    struct costly_method methods[COSTLIEST_COUNT]; // the slowest first
    size_t count;
};

struct reducer costliest_reducer(struct costliest *costliest);
void costliest_free(struct costliest *costliest);
