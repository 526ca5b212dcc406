// Decodes the arm64 instructions with which .NET calls methods. Every build has this, because a
// recording can be read on another processor. It keeps no state, so any thread may call it.
#pragma once

#include "arch/references.h"
#include "base/span.h"

enum {
    ARM64_INSTRUCTION_BYTES = 4
};

// In each function, `code` is a copy of what lies at `address`.

// Most calls take several instructions, which first build an address. `offset` is the first's.
struct arch_reference arm64_reference_at(struct span code, size_t offset, uint64_t address);
// What the last instruction calls.
struct arch_target arm64_last_call(struct span code, uint64_t address);

// These three are as their namesakes in arch.h. The last gives only the jump's size and its
// destination, which is 0 unless the jump is direct.
uint64_t arm64_entry_stub_method_cell(struct span code, uint64_t address);
uint64_t arm64_context_stub_cell(struct span code, uint64_t address);
struct arch_reference arm64_first_jump(struct span code, uint64_t address);
