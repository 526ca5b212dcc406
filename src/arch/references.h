// What machine code calls, jumps to or loads, in the terms that all processors' decoders share.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// What a call or a jump refers to. A cell is a word of memory that holds the address of code.
struct arch_target {
    uint64_t address;
    bool may_be_code, may_be_cell; // both are false if the bytes are no call or jump
    bool may_dispatch;             // a virtual call would look the same
};

// An address that an instruction calls or jumps to, which both count as calls, or only loads.
struct arch_reference {
    struct arch_target target;
    uint32_t size; // to the end of the call or of the load; 0 if the bytes are neither
    bool is_call;
};
