// What depends on the processor that jitledger is built for: its frames, and the instructions that
// the agent must recognise. Each processor has one file here. No function keeps any state, so any
// thread may call them.
//
// The agent also assumes that managed code and C pass their first three integer or floating-point
// arguments, and return an integer, in the same registers. Check that for a new processor.
#pragma once

#include "arch/references.h"
#include "base/span.h"

#include <stdbool.h>
#include <stdint.h>

// The first four say how many bytes the decoders below must be given.
#if defined(__x86_64__)
enum {
    ARCH_CALL_BYTES = 6,
    ARCH_ENTRY_STUB_BYTES = 13,
    ARCH_CONTEXT_STUB_BYTES = 7,
    ARCH_PROLOGUE_BYTES = 24,
    // A call puts its return address just below the caller's stack pointer.
    ARCH_CALL_PUSHES_BYTES = 8,
    ARCH_PATCHES_MAY_HIDE = false
};
#elif defined(__aarch64__)
enum {
    ARCH_CALL_BYTES = 64,
    ARCH_ENTRY_STUB_BYTES = 16,
    ARCH_CONTEXT_STUB_BYTES = 12,
    ARCH_PROLOGUE_BYTES = 4,
    // A call leaves its return address in a register, which the callee saves by its frame pointer.
    ARCH_CALL_PUSHES_BYTES = 0,
    // MonoMod does not know the stub that counts a young method's calls, and patches that instead.
    ARCH_PATCHES_MAY_HIDE = true
};
#else
#error "jitledger does not support this processor. Add a file like src/arch/x86_64.c for it."
#endif

// This build's processor, as ELF's e_machine numbers it.
uint16_t arch_machine(void);

// What a frame pointer points at. The runtime, the agent and most managed code keep one.
struct native_frame {
    const struct native_frame *caller;
    uintptr_t return_address; // it may be signed; see arch_code_address
};

// The address that a saved return address stands for. With pointer authentication, its upper bits
// hold a signature.
static inline uintptr_t arch_code_address(uintptr_t saved)
{
#if defined(__aarch64__)
    // This is xpaclri, which does nothing on a processor that cannot sign.
    register uintptr_t link __asm__("x30") = saved;
    __asm__("hint #7" : "+r"(link));
    return link;
#else
    return saved;
#endif
}

#define CURRENT_NATIVE_FRAME() ((const struct native_frame *)__builtin_frame_address(0))

// The stack pointer in a CONTEXT that the runtime passes with a frame, or 0 if it holds none.
uintptr_t arch_context_stack_pointer(struct span context);
// Its frame pointer, likewise.
uintptr_t arch_context_frame_pointer(struct span context);

// How a managed method's frame is laid out. With both members zero, that is unknown.
struct arch_frame_shape {
    bool has_frame_pointer;
    uint32_t bytes; // if not: from the stack pointer to just past the return address
};

// Decodes a copy of the first bytes of a method.
struct arch_frame_shape arch_frame_shape_of(const uint8_t bytes[ARCH_PROLOGUE_BYTES]);

// Decodes the bytes at `offset` as if an instruction started there. `code` must lie where it runs.
struct arch_target arch_target_at(struct span code, size_t offset);
// Decodes the bytes at `offset` as if an instruction started there. `code` is a copy of what lies
// at `address`.
struct arch_reference arch_reference_at(struct span code, size_t offset, uint64_t address);
// Decodes a copy of the bytes that end at a return address. At most one of the flags is set.
struct arch_target arch_call_before(const uint8_t bytes[ARCH_CALL_BYTES], uint64_t return_address);

// The runtime gives a method an entry stub, which jumps through one cell and has the method's id in
// another. Given a copy of the bytes at `address`, this returns where that id lies, or 0 unless the
// bytes are exactly such a stub.
uint64_t arch_entry_stub_method_cell(const uint8_t bytes[ARCH_ENTRY_STUB_BYTES], uint64_t address);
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
