// Implements arch.h for x86-64.
#include "arch/arch.h"

#if defined(__x86_64__)

#include "arch/context.h"
#include "base/reader.h"

#include <elf.h>
#include <string.h>

// Opcodes of two bytes are written as the little-endian number that they read as.
enum {
    CALL_RELATIVE = 0xE8,
    JUMP_RELATIVE = 0xE9,
    CALL_THROUGH_CELL = 0x15FF,
    JUMP_THROUGH_CELL = 0x25FF,
    LOAD_RAX = 0xB848,
    JUMP_TO_RAX = 0xE0FF,
    CALL_TO_RAX = 0xD0FF,
    CALL_THROUGH_RAX = 0x10FF,
    PUSH_FIRST = 0x50, // each register has its own, and the last eight need a prefix
    PUSH_RBP = 0x55,
    UPPER_REGISTER_PREFIX = 0x41,

    JUMP_RELATIVE_SIZE = 5,
    JUMP_THROUGH_CELL_SIZE = 6,
    LOAD_RAX_SIZE = 10,
    JUMP_TO_RAX_SIZE = 2,

    CONTEXT_RSP_OFFSET = 0x98,
    CONTEXT_RBP_OFFSET = 0xA0,
    STUB_TO_CELL_DISTANCE = 0x4000,
};

uint16_t arch_machine(void)
{
    return EM_X86_64;
}

uintptr_t arch_context_stack_pointer(struct span context)
{
    return context_register(context, CONTEXT_RSP_OFFSET);
}

uintptr_t arch_context_frame_pointer(struct span context)
{
    return context_register(context, CONTEXT_RBP_OFFSET);
}

static bool take_if(struct reader *code, const char *bytes)
{
    struct span rest = {code->data + code->offset, reader_left(code)};
    return span_starts_with(rest, bytes) && reader_take(code, strlen(bytes)).size;
}

static bool take_push(struct reader *code)
{
    struct reader next = *code;
    unsigned opcode = reader_u8(&next);
    if (opcode == UPPER_REGISTER_PREFIX)
        opcode = reader_u8(&next);
    if ((opcode & ~7U) != PUSH_FIRST)
        return false;
    *code = next;
    return true;
}

// The JIT uses rbp for nothing but the frame pointer, and saves it first. A method without one
// pushes the registers that it needs, and then makes room for its locals. A frame that replaces
// another on the stack (OSR) starts with neither.
struct arch_frame_shape arch_frame_shape_of(const uint8_t bytes[ARCH_PROLOGUE_BYTES])
{
    struct reader code = reader_of((struct span){bytes, ARCH_PROLOGUE_BYTES});
    (void)take_if(&code, "\xC5\xF8\x77"); // vzeroupper
    if (code.data[code.offset] == PUSH_RBP)
        return (struct arch_frame_shape){.has_frame_pointer = true};
    uint64_t size = sizeof(uintptr_t);
    while (take_push(&code))
        size += sizeof(uintptr_t);
    if (take_if(&code, "\x48\x83\xEC")) // sub rsp, with 8 bits and with 32
        size += reader_u8(&code);
    else if (take_if(&code, "\x48\x81\xEC"))
        size += reader_u32(&code);
    else if (take_if(&code, "\x4C\x8D\x9C\x24")) // lea r11: a frame of many pages is being probed
        size = 0;
    // At every call the stack is aligned, so any other size was misread.
    bool is_sound = !code.failed && size % 16 == 0 && size <= UINT32_MAX;
    return (struct arch_frame_shape){.bytes = is_sound ? (uint32_t)size : 0};
}

static uint16_t two_bytes_at(const uint8_t *code)
{
    return (uint16_t)(code[0] | code[1] << 8);
}

// A relative instruction ends in a 32-bit distance, which counts from the instruction's end.
static uint64_t relative_operand(const uint8_t *instruction, size_t size, uint64_t address)
{
    int32_t distance = 0;
    memcpy(&distance, instruction + size - sizeof distance, sizeof distance);
    return address + size + (uint64_t)distance;
}

struct arch_target arch_target_at(struct span code, size_t offset)
{
    struct reader reader = reader_of(code);
    reader_seek(&reader, offset);
    unsigned opcode = reader_u8(&reader);
    bool is_direct = opcode == CALL_RELATIVE || opcode == JUMP_RELATIVE;
    if (!is_direct)
        opcode |= (unsigned)reader_u8(&reader) << 8;

    struct arch_target target = {0};
    if (is_direct || opcode == CALL_THROUGH_CELL || opcode == JUMP_THROUGH_CELL) {
        uint64_t distance = (uint64_t)(int32_t)reader_u32(&reader);
        target = (struct arch_target){(uintptr_t)code.data + reader.offset + distance,
                                      .may_be_code = is_direct, .may_be_cell = !is_direct};
    } else if (opcode == LOAD_RAX) {
        // A far call loads its target, or its cell, into rax first.
        target =
            (struct arch_target){reader_u64(&reader), .may_be_code = true, .may_be_cell = true};
    }
    return reader.failed ? (struct arch_target){0} : target;
}

struct arch_reference arch_reference_at(struct span code, size_t offset, uint64_t address)
{
    const uint8_t *at = code.data + offset;
    size_t left = code.size - offset;
    if (left >= JUMP_RELATIVE_SIZE && (at[0] == CALL_RELATIVE || at[0] == JUMP_RELATIVE))
        return (struct arch_reference){
            {relative_operand(at, JUMP_RELATIVE_SIZE, address + offset), .may_be_code = true},
            JUMP_RELATIVE_SIZE,
            true};
    if (left >= JUMP_THROUGH_CELL_SIZE &&
        (two_bytes_at(at) == CALL_THROUGH_CELL || two_bytes_at(at) == JUMP_THROUGH_CELL))
        return (struct arch_reference){
            {relative_operand(at, JUMP_THROUGH_CELL_SIZE, address + offset), .may_be_cell = true},
            JUMP_THROUGH_CELL_SIZE,
            true};
    // The lowest bit of the prefix and the lowest three of the opcode choose the register.
    if (left < LOAD_RAX_SIZE || (two_bytes_at(at) & ~0x0701U) != LOAD_RAX)
        return (struct arch_reference){0};
    struct arch_reference load = {.target.may_be_code = true, .size = LOAD_RAX_SIZE};
    memcpy(&load.target.address, at + 2, sizeof load.target.address);
    unsigned next = left >= LOAD_RAX_SIZE + JUMP_TO_RAX_SIZE ? two_bytes_at(at + LOAD_RAX_SIZE) : 0;
    if (two_bytes_at(at) != LOAD_RAX || (next != CALL_TO_RAX && next != CALL_THROUGH_RAX))
        return load;
    return (struct arch_reference){{load.target.address, .may_be_code = next == CALL_TO_RAX,
                                    .may_be_cell = next == CALL_THROUGH_RAX},
                                   LOAD_RAX_SIZE + JUMP_TO_RAX_SIZE,
                                   true};
}

struct arch_target arch_call_before(const uint8_t bytes[ARCH_CALL_BYTES], uint64_t return_address)
{
    return (struct arch_target){
        .address = relative_operand(bytes, ARCH_CALL_BYTES, return_address - ARCH_CALL_BYTES),
        .may_be_code = bytes[1] == CALL_RELATIVE,
        .may_be_cell = two_bytes_at(bytes) == CALL_THROUGH_CELL,
    };
}

uint64_t arch_entry_stub_method_cell(const uint8_t bytes[ARCH_ENTRY_STUB_BYTES], uint64_t address)
{
    // jmp [cell]; mov r10, [cell + 8]
    static const uint8_t stub[ARCH_ENTRY_STUB_BYTES] = {0xFF, 0x25, 0xFA, 0x3F, 0x00, 0x00, 0x4C,
                                                        0x8B, 0x15, 0xFB, 0x3F, 0x00, 0x00};
    return memcmp(bytes, stub, sizeof stub) == 0
               ? address + STUB_TO_CELL_DISTANCE + sizeof(uintptr_t)
               : 0;
}

uint64_t arch_context_stub_cell(const uint8_t bytes[ARCH_CONTEXT_STUB_BYTES], uint64_t address)
{
    // mov r10, [cell]
    static const uint8_t load_r10[] = {0x4C, 0x8B, 0x15};
    return memcmp(bytes, load_r10, sizeof load_r10) == 0
               ? relative_operand(bytes, ARCH_CONTEXT_STUB_BYTES, address)
               : 0;
}

struct arch_jump arch_jump_at(const uint8_t *code, uint64_t code_size)
{
    if (code_size >= LOAD_RAX_SIZE + JUMP_TO_RAX_SIZE && two_bytes_at(code) == LOAD_RAX &&
        two_bytes_at(code + LOAD_RAX_SIZE) == JUMP_TO_RAX)
        return (struct arch_jump){.size = LOAD_RAX_SIZE + JUMP_TO_RAX_SIZE};
    struct arch_jump jump = {.is_direct = code[0] == JUMP_RELATIVE};
    if (jump.is_direct)
        jump.size = JUMP_RELATIVE_SIZE;
    else if (code[0] == (uint8_t)JUMP_THROUGH_CELL && two_bytes_at(code) == JUMP_THROUGH_CELL)
        jump.size = JUMP_THROUGH_CELL_SIZE;
    else
        return jump;
    jump.operand = relative_operand(code, jump.size, (uintptr_t)code);
    return jump;
}

#endif
