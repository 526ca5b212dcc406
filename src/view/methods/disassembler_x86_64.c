#include "base/reader.h"
#include "view/methods/disassembler.h"

#include <elf.h>

enum {
    VEX_OF_TWO_BYTES = 0xC5,
    VEX_OF_THREE_BYTES = 0xC4,
    EVEX = 0x62,
    MAP_WITH_CONSTANTS = 3,
    // In the byte that describes the operands.
    ONLY_REGISTERS = 3,
    HAS_INDEX = 4,
    HAS_NO_BASE = 5,
};

static void skip_operands(struct reader *code)
{
    unsigned operands = reader_u8(code);
    unsigned mode = operands >> 6;
    unsigned base = operands & 7;
    if (mode != ONLY_REGISTERS && base == HAS_INDEX)
        base = reader_u8(code) & 7;
    if (mode == 1)
        (void)reader_u8(code);
    else if (mode == 2 || (mode == 0 && base == HAS_NO_BASE))
        (void)reader_u32(code);
}

// Processors gain vector instructions sooner than Capstone does. Those have a regular form, so the
// listing can stay in step.
static size_t measure(struct span rest)
{
    static const uint8_t shuffles_and_comparisons[] = {0x70, 0x71, 0x72, 0x73,
                                                       0xC2, 0xC4, 0xC5, 0xC6};
    struct reader code = reader_of(rest);
    unsigned prefix = reader_u8(&code);
    if (prefix != VEX_OF_TWO_BYTES && prefix != VEX_OF_THREE_BYTES && prefix != EVEX)
        return 0;
    unsigned map = reader_u8(&code) & 7;
    if (prefix == VEX_OF_TWO_BYTES)
        map = 1;
    else
        (void)reader_take(&code, prefix == EVEX ? 2 : 1);
    uint8_t opcode = reader_u8(&code);
    skip_operands(&code);
    if (map == MAP_WITH_CONSTANTS ||
        (map == 1 && memchr(shuffles_and_comparisons, opcode, sizeof shuffles_and_comparisons)))
        (void)reader_u8(&code);
    // The fourth map holds ordinary instructions, whose constants have other sizes.
    return code.failed || map == 4 ? 0 : code.offset;
}

static const cs_x86_op *branch_operand(const struct decoded *decoded)
{
    const cs_insn *instruction = decoded->instruction;
    bool is_branch = cs_insn_group(decoded->capstone, instruction, CS_GRP_JUMP) ||
                     cs_insn_group(decoded->capstone, instruction, CS_GRP_CALL);
    return is_branch && instruction->detail->x86.op_count ? instruction->detail->x86.operands
                                                          : NULL;
}

static uint64_t destination(const struct decoded *decoded)
{
    const cs_x86_op *operand = branch_operand(decoded);
    return operand && operand->type == X86_OP_IMM ? (uint64_t)operand->imm : 0;
}

static uint64_t relative_operand(const struct decoded *decoded)
{
    const cs_insn *instruction = decoded->instruction;
    const cs_x86 *detail = &instruction->detail->x86;
    for (size_t i = 0; i < detail->op_count; i++)
        if (detail->operands[i].type == X86_OP_MEM && detail->operands[i].mem.base == X86_REG_RIP)
            return instruction->address + instruction->size +
                   (uint64_t)detail->operands[i].mem.disp;
    return 0;
}

static uint64_t branch_target(const struct decoded *decoded, const cs_x86_op *operand,
                              uint64_t in_rax)
{
    if (operand->type == X86_OP_IMM)
        return (uint64_t)operand->imm;
    if (operand->type == X86_OP_REG)
        return operand->reg == X86_REG_RAX ? in_rax : 0;
    if (operand->mem.base == X86_REG_RIP)
        return relative_operand(decoded);
    return operand->mem.base == X86_REG_RAX && !operand->mem.index && !operand->mem.disp ? in_rax
                                                                                         : 0;
}

static bool changes_rax(const struct decoded *decoded)
{
    cs_regs read, written;
    uint8_t read_count = 0, count = 0;
    if (cs_regs_access(decoded->capstone, decoded->instruction, read, &read_count, written,
                       &count) != CS_ERR_OK)
        return true;
    for (size_t i = 0; i < count; i++)
        if (written[i] == X86_REG_RAX || written[i] == X86_REG_EAX || written[i] == X86_REG_AX ||
            written[i] == X86_REG_AL || written[i] == X86_REG_AH)
            return true;
    return false;
}

// A far method is reached in two steps: its address goes into rax, and then rax is called.
static uint64_t follow(const struct decoded *decoded, struct held_address *in_rax)
{
    const cs_insn *instruction = decoded->instruction;
    const cs_x86_op *branch = branch_operand(decoded);
    if (branch) {
        uint64_t target = branch_target(decoded, branch, in_rax->address);
        in_rax->address = 0;
        return target;
    }
    if (!changes_rax(decoded))
        return 0;
    const cs_x86_op *source = &instruction->detail->x86.operands[1];
    bool is_move = instruction->id == X86_INS_MOV || instruction->id == X86_INS_MOVABS;
    in_rax->address = is_move && source->type == X86_OP_IMM ? (uint64_t)source->imm : 0;
    return in_rax->address;
}

const struct disassembler disassembler_x86_64 = {
    .machine = EM_X86_64,
    .architecture = CS_ARCH_X86,
    .mode = CS_MODE_64,
    .measure = measure,
    .destination = destination,
    .relative_operand = relative_operand,
    .follow = follow,
};
