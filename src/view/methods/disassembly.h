// Reads a body's machine code one instruction at a time, for the processor that the recording
// names. It labels the targets of jumps, and names the methods that are called. Only one thread may
// call these, because Capstone fills some of its tables on first use.
#pragma once

#include "record/records.h"

struct machine_instruction {
    uint64_t address;
    struct span bytes;
    // "(not decoded)" for an unknown instruction, and "(bad)" for a byte that starts none.
    char text[200];
    char labelled_text[200]; // the same, with a label for an address in the same code
    struct span target;      // the method that it calls, jumps to or loads; or empty
    unsigned label;          // its own label, from 1, if a jump leads here
};

// `machine` is as in the process record. If its code cannot be disassembled, this appends a
// sentence on why, and disassembly_next gives the bytes a few at a time as "(not decoded)".
void disassembly_append_obstacle(uint64_t machine, struct buffer *out);

struct disassembly;

// It borrows the body. NULL when memory runs out.
struct disassembly *disassembly_open(const struct record_body *body, uint64_t machine);
// Accepts NULL.
void disassembly_close(struct disassembly *disassembly);
bool disassembly_next(struct disassembly *disassembly, struct machine_instruction *instruction);
