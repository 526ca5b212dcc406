#include "cil/identity.h"

#include "base/hash.h"
#include "cil/body.h"
#include "cil/decode.h"

static void add_instruction(struct il_identity *identity, const struct instruction *instruction,
                            uint64_t operand)
{
    identity->body = hash_pair(identity->body + instruction->code, operand);
    if (instruction->cases.size)
        identity->body = hash_key(instruction->cases, identity->body);

    // A constant's size changes its opcode, and with that the length of branches across it.
    unsigned code = opcode_widened(instruction->code);
    if (code >= OP_LDC_I4_M1 && code <= OP_LDC_I4)
        code = OP_LDC_I4;
    enum operand_kind kind = instruction->opcode->operand;
    bool varies = (kind >= OPERAND_INT8 && kind <= OPERAND_BRANCH) || kind == OPERAND_STRING;
    identity->shape = hash_pair(identity->shape + code, varies ? 0 : operand);
}

struct il_identity il_identify(struct span il, struct span clauses, uint64_t seed,
                               token_meaning *meaning, const void *context)
{
    struct il_identity identity = {hash_pair(seed, 0), hash_pair(seed, 0)};
    struct reader reader = reader_of(il);
    for (struct instruction instruction; instruction_next(&reader, &instruction);) {
        uint64_t operand = (uint64_t)instruction.operand;
        if (opcode_takes_token(instruction.opcode))
            operand = meaning(context, (uint32_t)operand);
        add_instruction(&identity, &instruction, operand);
    }
    if (reader.failed)
        identity = (struct il_identity){hash_key(il, identity.body), hash_key(il, identity.shape)};

    reader = reader_of(clauses);
    for (struct il_clause clause; il_clause_next(&reader, &clause);) {
        uint64_t caught =
            clause.kind == CLAUSE_CATCH ? meaning(context, clause.token_or_filter) : 0;
        identity.body = hash_key((struct span){(const uint8_t *)&clause, sizeof clause},
                                 identity.body + caught);
        identity.shape = hash_pair(identity.shape + clause.kind, caught);
    }
    return identity;
}
