// What reading one processor's code takes beyond Capstone. Each is one file, and one row in
// disassembly.c.
#pragma once

#include "base/span.h"

#include <capstone/capstone.h>

// An address that later instructions will use. It is forgotten wherever a jump leads.
struct held_address {
    uint64_t address;
    uint64_t until; // the end of the instruction that uses it, where that is known
};

struct decoded {
    csh capstone;
    const cs_insn *instruction; // with its details
    struct span rest;           // the code from that instruction on
};

struct disassembler {
    unsigned machine; // as ELF numbers it
    cs_arch architecture;
    cs_mode mode;
    // The size of an instruction that Capstone does not know, or 0 if that cannot be told.
    size_t (*measure)(struct span rest);
    // The constant address that the instruction jumps to or calls, or 0.
    uint64_t (*destination)(const struct decoded *decoded);
    // The address of its memory operand, if that counts from the instruction; or 0. It may be NULL.
    uint64_t (*relative_operand)(const struct decoded *decoded);
    // The address of the code or cell that it calls, or loads for a call; or 0. It is called for
    // each instruction in turn.
    uint64_t (*follow)(const struct decoded *decoded, struct held_address *held);
};

extern const struct disassembler disassembler_x86_64, disassembler_arm64;
