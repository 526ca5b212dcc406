// Reads a body's machine code one instruction at a time, with the disassembler for the processor
// that the recording names. Libraries are loaded on first use without a lock, so only one thread
// may call these.
#pragma once

#include "view/methods/disassembler.h"

#include <limits.h>

// Gives the path of a library that is shipped with the program, and false if there is none.
typedef bool library_finder(const char *file, char path[PATH_MAX]);
// Makes shipped libraries take precedence over the system's. Only the CLI knows where it is
// installed, so it passes the finder in, and no path is looked up until code is disassembled.
void disassembly_prefer_shipped(library_finder *find);

// `machine` is as in the process record. If its code cannot be disassembled, this appends a
// sentence on why, and disassembly_next gives the bytes a few at a time as "(not decoded)".
void disassembly_append_obstacle(uint64_t machine, struct buffer *out);

struct disassembly;

// It borrows the body. NULL when memory runs out.
struct disassembly *disassembly_open(const struct record_body *body, uint64_t machine);
// Accepts NULL.
void disassembly_close(struct disassembly *disassembly);
bool disassembly_next(struct disassembly *disassembly, struct machine_instruction *instruction);
