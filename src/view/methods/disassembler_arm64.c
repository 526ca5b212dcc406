#include "arch/arm64_code.h"
#include "view/methods/disassembler.h"

#include <elf.h>

static size_t measure(struct span rest)
{
    return rest.size < ARM64_INSTRUCTION_BYTES ? 0 : ARM64_INSTRUCTION_BYTES;
}

static uint64_t destination(const struct decoded *decoded)
{
    const cs_arm64 *detail = &decoded->instruction->detail->arm64;
    if (!detail->op_count || !cs_insn_group(decoded->capstone, decoded->instruction, CS_GRP_JUMP))
        return 0;
    const cs_arm64_op *last = &detail->operands[detail->op_count - 1];
    return last->type == ARM64_OP_IMM ? (uint64_t)last->imm : 0;
}

// A call's address is built some instructions before it.
static uint64_t follow(const struct decoded *decoded, struct held_address *held)
{
    const cs_insn *instruction = decoded->instruction;
    struct arch_reference reference = arm64_reference_at(decoded->rest, 0, instruction->address);
    if (reference.is_call)
        *held =
            (struct held_address){reference.target.address, instruction->address + reference.size};
    return held->until == instruction->address + instruction->size ? held->address : 0;
}

const struct disassembler disassembler_arm64 = {
    .machine = EM_AARCH64,
    .architecture = CS_ARCH_ARM64,
    .mode = CS_MODE_LITTLE_ENDIAN,
    .measure = measure,
    .destination = destination,
    .follow = follow,
};
