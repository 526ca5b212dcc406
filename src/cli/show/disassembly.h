// Reads a body's x86-64 machine code one instruction at a time.
#pragma once

#include "record/records.h"

struct machine_instruction {
    uint64_t address;
    struct span bytes;
    char text[160]; // in Intel syntax; "(bad)" for a byte that starts no instruction
    const char *mnemonic;
    struct span target;   // the method that it calls, jumps to or loads; or empty
    unsigned label;       // its own, from 1, if a jump leads here
    unsigned jumps_label; // of the instruction in this code that it leads to
};

struct disassembly;

// It borrows the body. NULL when memory runs out.
struct disassembly *disassembly_open(const struct record_body *body);
void disassembly_close(struct disassembly *disassembly);
bool disassembly_next(struct disassembly *disassembly, struct machine_instruction *instruction);
