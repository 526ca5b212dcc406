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

#define DISASSEMBLY_MISSING_NOTE                                                         \
    "Its machine code is not disassembled, because " ZYDIS_FILE " could not be loaded. " \
    "Install Zydis, or put that file beside the agent."

struct disassembly;

// If not, disassembly_next gives the bytes a few at a time, as "(not decoded)".
bool disassembly_can_decode(void);

// It borrows the body. NULL when memory runs out.
struct disassembly *disassembly_open(const struct record_body *body);
void disassembly_close(struct disassembly *disassembly);
bool disassembly_next(struct disassembly *disassembly, struct machine_instruction *instruction);
