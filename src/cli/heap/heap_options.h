// The options with which `run` and `attach` ask for walks of the heap.
#pragma once

#include "cli/common/option_values.h"

// Zeroed memory asks for none.
struct heap_options {
    bool is_wanted;
    uint64_t limit_bytes; // 0 for the default
};

// clang-format off
#define HEAP_OPTIONS(type, member) \
    {.include = heap_option_table, .offset = FIELD(type, member, struct heap_options)}
// clang-format on

extern const struct option_row heap_option_table[];
