#include "cil/decode.h"

static int64_t read_operand(struct reader *il, const struct opcode *opcode)
{
    uint64_t bits = reader_unsigned(il, opcode_operand_size(opcode));
    if (opcode->operand == OPERAND_INT8 || opcode->operand == OPERAND_SHORT_BRANCH)
        return (int8_t)bits;
    if (opcode->operand == OPERAND_INT32 || opcode->operand == OPERAND_BRANCH)
        return (int32_t)bits;
    return (int64_t)bits;
}

bool instruction_next(struct reader *il, struct instruction *instruction)
{
    if (!reader_left(il))
        return false;
    *instruction = (struct instruction){.offset = (uint32_t)il->offset};
    instruction->code = reader_u8(il);
    if (instruction->code == OP_TWO_BYTES && reader_left(il))
        instruction->code = 0x100U | reader_u8(il);
    instruction->opcode = opcode_find(instruction->code);
    if (!instruction->opcode) {
        il->failed = true;
        return false;
    }
    instruction->operand = read_operand(il, instruction->opcode);
    if (instruction->code == OP_SWITCH)
        instruction->cases = reader_take(il, (uint64_t)instruction->operand * sizeof(int32_t));
    instruction->end = (uint32_t)il->offset;
    return !il->failed;
}

size_t instruction_target_count(const struct instruction *instruction)
{
    if (instruction->code == OP_SWITCH)
        return (size_t)instruction->operand;
    return instruction->opcode->flow == FLOW_BRANCH || instruction->opcode->flow == FLOW_JUMP;
}

int64_t instruction_target(const struct instruction *instruction, size_t index)
{
    if (instruction->code != OP_SWITCH)
        return instruction->end + instruction->operand;
    struct reader cases = reader_of(instruction->cases);
    reader_seek(&cases, index * sizeof(int32_t));
    return (int64_t)instruction->end + (int32_t)reader_u32(&cases);
}
