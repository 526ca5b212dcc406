// The checker's first pass. The code must consist of whole instructions, and control must never
// pass to anything but the start of one. The JIT demands that of dead code too.
#include "cil/check_passes.h"

static void report_undecodable(struct check *check, const struct instruction *instruction)
{
    uint32_t offset = instruction->offset;
    if (instruction->opcode)
        check_report_instruction(check, STAGE_DECODING, "cut-off-operand", instruction,
                                 "has an operand that the end of the body cuts off");
    else
        check_report(check, STAGE_DECODING, "bad-opcode", offset,
                     "0x%s%02X at IL_%04x is not an opcode; the instruction before it may have an "
                     "operand of the wrong size",
                     instruction->code > UINT8_MAX ? "FE" : "", instruction->code & UINT8_MAX,
                     offset);
}

static void check_target(struct check *check, const struct instruction *instruction, int64_t target)
{
    if (target < 0) {
        check_report_instruction(check, STAGE_DECODING, "branch-out-of-body", instruction,
                                 "branches to offset %lld, before the start of the body",
                                 (long long)target);
    } else if (target >= check->size) {
        check_report_instruction(check, STAGE_DECODING, "branch-out-of-body", instruction,
                                 "branches to IL_%04llx, but the last byte of the body is IL_%04x",
                                 (unsigned long long)target, check->size - 1);
    } else if (!check->bytes[target].starts_instruction && check->fault_stage > STAGE_BLOCKS) {
        uint32_t start = (uint32_t)target;
        while (!check->bytes[start].starts_instruction)
            start--;
        check_report_instruction(check, STAGE_BLOCKS, "branch-into-instruction", instruction,
                                 "branches to IL_%04x, inside the instruction at IL_%04x",
                                 (uint32_t)target, start);
    }
}

// The JIT lists the variables whose address is taken before it knows which code is reachable, so
// these operands are checked in dead code too.
static bool takes_address(unsigned code)
{
    return code == OP_LDARGA_S || code == OP_LDARGA || code == OP_LDLOCA_S || code == OP_LDLOCA;
}

void check_layout(struct check *check)
{
    if (!check->size) {
        check_report(check, STAGE_BLOCKS, "falls-off-end", 0,
                     "the body is empty; it needs at least \"ret\"");
        return;
    }
    struct instruction instruction = {0};
    struct reader il = reader_of(check->method->code);
    while (instruction_next(&il, &instruction))
        check->bytes[instruction.offset].starts_instruction = true;
    if (il.failed) {
        report_undecodable(check, &instruction);
        return;
    }

    for (il = reader_of(check->method->code); instruction_next(&il, &instruction);) {
        for (size_t i = 0; i < instruction_target_count(&instruction); i++)
            check_target(check, &instruction, instruction_target(&instruction, i));
        if (takes_address(instruction.code))
            (void)check_operand(check, &instruction);
        if (instruction.end == check->size && instruction_falls_through(&instruction))
            check_report_instruction(
                check, STAGE_BLOCKS, "falls-off-end", &instruction,
                "is the last instruction; a body must end with \"ret\", \"throw\" or an "
                "unconditional branch");
    }
}
