// The checker's last pass, which follows the stack's depth through the reachable code.
//
// Instructions are visited in the order of their offsets, so that a join is checked before the code
// after it. Each is visited at most twice: once with an unknown depth, and once with a known one.
#include "cil/check_passes.h"

#define NO_OFFSET UINT32_MAX

struct walk {
    struct check *check;
    uint32_t sweep; // the offset that the main loop has reached
    // The first pending instruction at or before `sweep`. `next_pending` links the others.
    uint32_t behind;
};

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void arrive(struct walk *walk, uint32_t from, uint32_t offset, uint32_t depth)
{
    struct check_byte *byte = &walk->check->bytes[offset];
    if (byte->is_reached && (depth == IL_UNKNOWN || depth == byte->depth))
        return;
    if (byte->is_reached && byte->depth != IL_UNKNOWN) {
        check_report(walk->check, STAGE_IMPORT, "join-depth", offset,
                     "IL_%04x is reached with %u value%s on the stack from IL_%04x, and with %u "
                     "on another path",
                     offset, depth, plural(depth), from, byte->depth);
        return;
    }
    byte->is_reached = true;
    byte->depth = depth;
    if (!byte->is_pending && offset <= walk->sweep) {
        byte->next_pending = walk->behind;
        walk->behind = offset;
    }
    byte->is_pending = true;
}

static void reach_handler(struct walk *walk, struct il_clause clause)
{
    const struct il_method *method = walk->check->method;
    bool gets_exception = clause.kind == CLAUSE_CATCH || clause.kind == CLAUSE_FILTER;
    arrive(walk, clause.try_offset, clause.handler_offset, gets_exception);
    if (clause.kind == CLAUSE_FILTER)
        arrive(walk, clause.try_offset, clause.token_or_filter, 1);
    if (clause.kind != CLAUSE_CATCH)
        return;
    enum il_token_kind caught = method->lookup(method->context, clause.token_or_filter).kind;
    if (caught != IL_TOKEN_TYPE && caught != IL_TOKEN_UNKNOWN)
        check_report(walk->check, STAGE_IMPORT, "bad-token", clause.handler_offset,
                     "the handler at IL_%04x catches the token 0x%08X, which is not a type",
                     clause.handler_offset, clause.token_or_filter);
}

static void enter_try_blocks(struct walk *walk, uint32_t offset, uint32_t depth)
{
    struct check *check = walk->check;
    const struct check_region *region = &check->regions[check->bytes[offset].region];
    for (; region->kind == REGION_TRY && region->start == offset;
         region = &check->regions[region->parent]) {
        if (depth && depth != IL_UNKNOWN)
            check_report(check, STAGE_IMPORT, "try-depth", offset,
                         "the try block at IL_%04x is entered with %u value%s on the stack, which "
                         "must be empty; use a local",
                         offset, depth, plural(depth));
        reach_handler(walk, check_clause(check, region->clause));
    }
}

// Some instructions allow nothing on the stack beneath their operands.
static void check_exact_depth(struct check *check, const struct instruction *instruction,
                              uint32_t depth)
{
    unsigned code = instruction->code;
    uint32_t results = check->method->results;
    if (code == OP_RET && results != IL_UNKNOWN && depth != results)
        check_report_instruction(check, STAGE_IMPORT, "ret-depth", instruction,
                                 "has %u value%s on the stack and needs %s", depth, plural(depth),
                                 results ? "exactly 1, the return value"
                                         : "none, as the method returns void");
    if ((code == OP_JMP || code == OP_ENDFILTER || code == OP_LOCALLOC) &&
        depth > instruction->opcode->pops)
        check_report_instruction(check, STAGE_IMPORT, "stack-not-empty", instruction,
                                 "has %u value%s on the stack and allows %s", depth, plural(depth),
                                 instruction->opcode->pops ? "only its operand" : "none");
}

static uint32_t depth_after(struct check *check, const struct instruction *instruction,
                            const struct il_token *token, uint32_t depth)
{
    unsigned code = instruction->code;
    if (instruction_is_leave(instruction))
        return 0;
    if (depth == IL_UNKNOWN)
        return IL_UNKNOWN;
    check_exact_depth(check, instruction, depth);
    if (code == OP_RET)
        return 0;

    uint64_t pops = instruction->opcode->pops;
    uint32_t pushes = instruction->opcode->pushes;
    if (pops == BY_SIGNATURE && !token->effect_known) {
        check->lost_depth = true;
        return IL_UNKNOWN;
    }
    if (pops == BY_SIGNATURE)
        pops = (uint64_t)token->parameters + (token->has_this && code != OP_NEWOBJ) +
               (code == OP_CALLI);
    if (pushes == BY_SIGNATURE)
        pushes = token->returns_value;
    if (depth < pops) {
        check_report_instruction(check, STAGE_IMPORT, "stack-underflow", instruction,
                                 "needs %llu operand%s and has %u", (unsigned long long)pops,
                                 plural(pops), depth);
        return IL_UNKNOWN;
    }
    depth = depth - (uint32_t)pops + pushes;
    if (depth > check->method->max_stack)
        check_report_instruction(check, STAGE_IMPORT, "max-stack", instruction,
                                 "brings the stack to %u value%s, but the max stack is %u", depth,
                                 plural(depth), check->method->max_stack);
    return depth;
}

static void step(struct walk *walk, uint32_t offset)
{
    struct check *check = walk->check;
    struct check_byte *byte = &check->bytes[offset];
    struct reader il = reader_of(check->method->code);
    struct instruction instruction;
    reader_seek(&il, offset);
    byte->is_pending = false;
    if (!instruction_next(&il, &instruction))
        return;

    enter_try_blocks(walk, offset, byte->depth);
    if (instruction.code == OP_RETHROW && !check->method->clauses_unknown &&
        !check->regions[byte->region].nearest_catch)
        check_report_instruction(check, STAGE_IMPORT, "misplaced-instruction", &instruction,
                                 "is not inside a catch handler");
    struct il_token token = check_operand(check, &instruction);
    uint32_t depth = depth_after(check, &instruction, &token, byte->depth);
    for (size_t i = 0; i < instruction_target_count(&instruction); i++)
        arrive(walk, offset, (uint32_t)instruction_target(&instruction, i), depth);
    if (instruction_falls_through(&instruction))
        arrive(walk, offset, instruction.end, depth);
}

void check_stack(struct check *check)
{
    struct walk walk = {.check = check, .behind = NO_OFFSET};
    check->bytes[0].is_reached = check->bytes[0].is_pending = true;
    for (; walk.sweep < check->size; walk.sweep++) {
        if (check->bytes[walk.sweep].is_pending)
            step(&walk, walk.sweep);
        while (walk.behind != NO_OFFSET) {
            uint32_t offset = walk.behind;
            walk.behind = check->bytes[offset].next_pending;
            step(&walk, offset);
        }
    }
}
