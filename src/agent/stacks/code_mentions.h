// Lists the methods and types that a frame's machine code refers to (record/mentions.h). The agent
// has no disassembler, so it tries every offset. What it finds there is only read through the
// kernel, and counts only if it is exactly an entry stub, or a type of a known module.
//
// Call these in a callback or on the worker, while the code's modules are kept loaded.
#pragma once

#include "agent/runtime/modules.h"
#include "os/own_memory.h"
#include "record/mentions.h"

// Zeroed memory is an empty list.
struct code_mentions {
    struct buffer encoded;
    function_id called; // by the call that the frame is in; 0 if that names no method
    bool is_direct;     // that call is to a fixed address, be it a method or not
    struct memory_reader memory;
};

void code_mentions_free(struct code_mentions *mentions);

// Adds what one piece of code refers to. `ip` is the frame's return address.
void code_mentions_scan(struct code_mentions *mentions, struct clr_code_range code, uintptr_t ip);
// Adds the types whose handles a dynamic method's signature holds.
void code_mentions_scan_signature(struct code_mentions *mentions, struct span signature);
void code_mentions_add(struct code_mentions *mentions, enum mention_kind kind,
                       function_id function);
// False for a module that has no image to look the token up in.
bool mention_of(const struct module *module, uint32_t token, enum mention_kind kind,
                struct mention *mention);
