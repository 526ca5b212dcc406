// What a disassembler for one processor provides. Each is one file, and one row in disassembly.c.
#pragma once

#include "record/records.h"

struct machine_instruction {
    uint64_t address;
    struct span bytes;
    char text[160]; // "(bad)" for a byte that starts no instruction
    const char *mnemonic;
    struct span target;   // the method that it calls, jumps to or loads; or empty
    unsigned label;       // its own label, from 1, if a jump leads here
    unsigned jumps_label; // the label that it leads to, if that is in the same code
};

struct disassembler {
    const char *machine;      // as machine_name gives it
    const char *library_file; // the shared library that it loads
    const char *library_name; // that library's name, for a user who must install it
    // Loads the library from `path`, unless that is NULL, or else the system's copy.
    bool (*load)(const char *path);
    // Gives a state that borrows the body, or NULL when memory runs out.
    void *(*open)(const struct record_body *body);
    // Decodes the instruction at `offset`, which is where the previous one ended.
    void (*decode)(void *state, size_t offset, struct machine_instruction *instruction);
    void (*close)(void *state);
};

extern const struct disassembler disassembler_x86_64;
