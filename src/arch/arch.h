// What depends on the processor that jitledger is built for: its frames, and the instructions that
// the agent must recognise. Each processor has one file here. No function keeps any state, so any
// thread may call them.
//
// The agent also assumes that managed code and C pass their first three integer or floating-point
// arguments, and return an integer, in the same registers. Check that for a new processor.
#pragma once

#include "base/span.h"

#include <stdbool.h>
#include <stdint.h>

// How many bytes each of the decoders below must be given.
#if defined(__x86_64__)
enum {
    ARCH_CALL_BYTES = 6,
    ARCH_ENTRY_STUB_BYTES = 13,
    ARCH_CONTEXT_STUB_BYTES = 7,
    ARCH_PROLOGUE_BYTES = 24
};
#else
#error "jitledger does not support this processor. Add a file like src/arch/x86_64.c for it."
#endif

// This build's processor, as ELF's e_machine numbers it.
uint16_t arch_machine(void);

// What a frame pointer points at. The runtime, the agent and most managed code keep one.
struct native_frame {
    const struct native_frame *caller;
    uintptr_t return_address;
};

#define CURRENT_NATIVE_FRAME() ((const struct native_frame *)__builtin_frame_address(0))

// The stack pointer in a CONTEXT that the runtime passes with a frame, or 0 if it holds none.
uintptr_t arch_context_stack_pointer(struct span context);
// Its frame pointer, likewise.
uintptr_t arch_context_frame_pointer(struct span context);
// Where the return address lies of the call that a frame with this stack pointer is making.
uintptr_t arch_return_address_slot(uintptr_t stack_pointer);

// How a managed method's frame is laid out. With both members zero, that is unknown.
struct arch_frame_shape {
    bool has_frame_pointer;
    uint32_t bytes; // if not: from the stack pointer to just past the return address
};

// Decodes a copy of the first bytes of a method.
struct arch_frame_shape arch_frame_shape_of(const uint8_t bytes[ARCH_PROLOGUE_BYTES]);

// What a call or a jump refers to. A cell is a word of memory that holds the address of code.
struct arch_target {
    uint64_t address;
    bool may_be_code, may_be_cell; // both are false if the bytes are no call or jump
};

// Decodes the bytes at `offset` as if an instruction started there. `code` must lie where it runs.
struct arch_target arch_target_at(struct span code, size_t offset);
// An address that an instruction calls or jumps to, which both count as calls, or only loads.
struct arch_reference {
    struct arch_target target;
    uint32_t size; // to the end of the call or of the load; 0 if the bytes are neither
    bool is_call;
};

// Decodes the bytes at `offset` as if an instruction started there. `code` is a copy of what lies
// at `address`.
struct arch_reference arch_reference_at(struct span code, size_t offset, uint64_t address);
// Decodes a copy of the bytes that end at a return address. At most one of the flags is set.
struct arch_target arch_call_before(const uint8_t bytes[ARCH_CALL_BYTES], uint64_t return_address);

// The runtime gives a method an entry stub, which jumps through one cell and has the method's id in
// another. Given a copy of the bytes at `address`, this returns where that id lies, or 0 unless the
// bytes are exactly such a stub.
uint64_t arch_entry_stub_method_cell(const uint8_t bytes[ARCH_ENTRY_STUB_BYTES], uint64_t address);
// Where the entry stub would lie that jumps through this cell.
uint64_t arch_entry_stub_of_cell(uint64_t cell);
// Other stubs, such as a P/Invoke's, start by loading a hidden argument from a cell. Given a copy
// of the bytes at `address`, this returns that cell, or 0.
uint64_t arch_context_stub_cell(const uint8_t bytes[ARCH_CONTEXT_STUB_BYTES], uint64_t address);

struct arch_jump {
    uint64_t size;     // 0 if the code starts with no jump
    uintptr_t operand; // where it leads, or its cell; 0 if it goes through a register
    bool is_direct;    // the operand is where it leads
};

// The jump that a method's code starts with. A patch can be longer than the code that it replaced,
// so this may read past a short method, but only within that one instruction.
struct arch_jump arch_jump_at(const uint8_t *code, uint64_t code_size);
