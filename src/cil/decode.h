// Reads IL one instruction at a time. An instruction's `cases` point into the code. Any thread may
// call these functions.
#pragma once

#include "base/reader.h"
#include "cil/opcodes.h"

struct instruction {
    uint32_t offset;
    uint32_t end;
    unsigned code;
    const struct opcode *opcode; // NULL if no instruction has that code
    // A token, an index, a sign-extended integer or displacement, a float's bits, or the number
    // of a switch's cases.
    int64_t operand;
    struct span cases;
};

// Returns false at the end of the code. It also returns false, and sets `il->failed`, at a bad
// opcode or an operand that is cut off; `offset`, `code` and `opcode` then describe the fault.
bool instruction_next(struct reader *il, struct instruction *instruction);

size_t instruction_target_count(const struct instruction *instruction);
// The offset that the instruction branches to, which may lie outside the body.
int64_t instruction_target(const struct instruction *instruction, size_t index);
