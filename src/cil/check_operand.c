// Checks the locals, arguments and tokens that an instruction names.
#include "cil/check_passes.h"

static const char *const TOKEN_WORDS[] = {
    [IL_TOKEN_UNKNOWN] = "unknown",       [IL_TOKEN_INVALID] = "nothing",
    [IL_TOKEN_METHOD] = "a method",       [IL_TOKEN_FIELD] = "a field",
    [IL_TOKEN_TYPE] = "a type",           [IL_TOKEN_STRING] = "a string",
    [IL_TOKEN_SIGNATURE] = "a signature",
};

static const enum il_token_kind WANTED[] = {
    [OPERAND_METHOD] = IL_TOKEN_METHOD,       [OPERAND_FIELD] = IL_TOKEN_FIELD,
    [OPERAND_TYPE] = IL_TOKEN_TYPE,           [OPERAND_STRING] = IL_TOKEN_STRING,
    [OPERAND_SIGNATURE] = IL_TOKEN_SIGNATURE,
};

static struct il_token check_token(struct check *check, const struct instruction *instruction)
{
    enum operand_kind operand = instruction->opcode->operand;
    uint32_t number = (uint32_t)instruction->operand;
    struct il_token token = check->method->lookup(check->method->context, number);
    bool is_member = token.kind == IL_TOKEN_METHOD || token.kind == IL_TOKEN_FIELD ||
                     token.kind == IL_TOKEN_TYPE;
    if (token.kind == IL_TOKEN_UNKNOWN ||
        (operand == OPERAND_MEMBER ? is_member : token.kind == WANTED[operand]))
        return token;
    // A dynamic method compiles with a bad string token, and gets null for it.
    check_report_instruction(
        check, operand == OPERAND_STRING ? STAGE_TOLERATED : STAGE_IMPORT, "bad-token", instruction,
        "needs %s, and its token 0x%08X stands for %s",
        operand == OPERAND_MEMBER ? "a type, method or field" : TOKEN_WORDS[WANTED[operand]],
        number, TOKEN_WORDS[token.kind]);
    return (struct il_token){0};
}

static void check_local(struct check *check, const struct instruction *instruction, uint32_t index)
{
    uint32_t count = check->method->locals;
    if (index >= count)
        check_report_instruction(check, STAGE_IMPORT, "bad-local", instruction,
                                 "uses local %u, but the method declares %u local%s", index, count,
                                 count == 1 ? "" : "s");
}

static void check_argument(struct check *check, const struct instruction *instruction,
                           uint32_t index)
{
    uint32_t count = check->method->arguments;
    if (index >= count)
        check_report_instruction(
            check, STAGE_IMPORT, "bad-argument", instruction,
            "uses argument %u, but the method has %u argument%s, numbered from 0", index, count,
            count == 1 ? "" : "s");
}

struct il_token check_operand(struct check *check, const struct instruction *instruction)
{
    if (opcode_takes_token(instruction->opcode))
        return check_token(check, instruction);
    enum operand_kind operand = instruction->opcode->operand;
    unsigned code = instruction->code;
    if (operand == OPERAND_SHORT_ARGUMENT || operand == OPERAND_ARGUMENT)
        check_argument(check, instruction, (uint32_t)instruction->operand);
    else if (operand == OPERAND_SHORT_LOCAL || operand == OPERAND_LOCAL)
        check_local(check, instruction, (uint32_t)instruction->operand);
    else if (code >= OP_LDARG_0 && code <= OP_LDARG_3)
        check_argument(check, instruction, code - OP_LDARG_0);
    else if (code >= OP_LDLOC_0 && code <= OP_LDLOC_3)
        check_local(check, instruction, code - OP_LDLOC_0);
    else if (code >= OP_STLOC_0 && code <= OP_STLOC_3)
        check_local(check, instruction, code - OP_STLOC_0);
    return (struct il_token){0};
}
