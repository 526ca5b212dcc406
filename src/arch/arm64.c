// Implements arch.h for arm64.
#include "arch/arch.h"

#if defined(__aarch64__)

#include "arch/arm64_code.h"
#include "arch/context.h"

#include <elf.h>

enum {
    CONTEXT_FP_OFFSET = 0xF0,
    CONTEXT_SP_OFFSET = 0x100,
    LONGEST_JUMP_BYTES = 2 * ARM64_INSTRUCTION_BYTES,
};

uint16_t arch_machine(void)
{
    return EM_AARCH64;
}

uintptr_t arch_context_stack_pointer(struct span context)
{
    return context_register(context, CONTEXT_SP_OFFSET);
}

uintptr_t arch_context_frame_pointer(struct span context)
{
    return context_register(context, CONTEXT_FP_OFFSET);
}

// The JIT gives every method that makes a call a frame pointer.
struct arch_frame_shape arch_frame_shape_of(UNUSED const uint8_t bytes[ARCH_PROLOGUE_BYTES])
{
    return (struct arch_frame_shape){.has_frame_pointer = true};
}

struct arch_target arch_target_at(struct span code, size_t offset)
{
    struct arch_reference reference = arm64_reference_at(code, offset, (uintptr_t)code.data);
    return reference.is_call ? reference.target : (struct arch_target){0};
}

struct arch_reference arch_reference_at(struct span code, size_t offset, uint64_t address)
{
    return arm64_reference_at(code, offset, address);
}

struct arch_target arch_call_before(const uint8_t bytes[ARCH_CALL_BYTES], uint64_t return_address)
{
    return arm64_last_call((struct span){bytes, ARCH_CALL_BYTES}, return_address - ARCH_CALL_BYTES);
}

uint64_t arch_entry_stub_method_cell(const uint8_t bytes[ARCH_ENTRY_STUB_BYTES], uint64_t address)
{
    return arm64_entry_stub_method_cell((struct span){bytes, ARCH_ENTRY_STUB_BYTES}, address);
}

uint64_t arch_context_stub_cell(const uint8_t bytes[ARCH_CONTEXT_STUB_BYTES], uint64_t address)
{
    return arm64_context_stub_cell((struct span){bytes, ARCH_CONTEXT_STUB_BYTES}, address);
}

struct arch_jump arch_jump_at(const uint8_t *code, uint64_t code_size)
{
    struct span start = {code, code_size < LONGEST_JUMP_BYTES ? code_size : LONGEST_JUMP_BYTES};
    struct arch_reference jump = arm64_first_jump(start, (uintptr_t)code);
    return (struct arch_jump){jump.size, jump.target.address, jump.target.may_be_code};
}

#endif
