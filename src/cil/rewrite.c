#include "cil/rewrite.h"

#include "cil/decode.h"
#include "cil/emit.h"

#include <stdlib.h>

enum {
    FAT_HEADER = 0x3003,
    MORE_SECTIONS = 0x8,
    INIT_LOCALS = 0x10,
    FAT_CLAUSE_SECTION = 0x41,
    LONG_BRANCH_SIZE = 5,
    LARGEST_CODE = 16 * 1024 * 1024,
};

#define NO_INSTRUCTION UINT32_MAX

struct rewriting {
    const struct method_body *body;
    const struct il_additions *additions;
    uint32_t *moved; // the new offset for each old one, and for the end
    bool failed;
};

// Every branch takes its long form, so one pass settles all offsets.
static bool becomes_branch(const struct rewriting *rewriting, const struct instruction *instruction)
{
    return instruction->opcode->operand == OPERAND_SHORT_BRANCH ||
           instruction->opcode->operand == OPERAND_BRANCH ||
           (instruction->code == OP_RET && rewriting->additions->epilogue.size);
}

static void lay_out(struct rewriting *rewriting)
{
    struct reader il = reader_of(rewriting->body->code);
    uint32_t next = (uint32_t)rewriting->additions->prologue.size;
    memset(rewriting->moved, 0xFF, il.size * sizeof *rewriting->moved);
    for (struct instruction instruction; instruction_next(&il, &instruction);) {
        rewriting->moved[instruction.offset] = next;
        next += becomes_branch(rewriting, &instruction) ? LONG_BRANCH_SIZE
                                                        : instruction.end - instruction.offset;
        if (instruction.code == OP_TAIL || instruction.code == OP_JMP)
            rewriting->failed |= rewriting->additions->epilogue.size > 0;
    }
    rewriting->moved[il.size] = next;
    rewriting->failed |= il.failed;
}

static uint32_t moved(struct rewriting *rewriting, int64_t offset)
{
    bool is_inside = offset >= 0 && (uint64_t)offset <= rewriting->body->code.size;
    uint32_t result = is_inside ? rewriting->moved[offset] : NO_INSTRUCTION;
    rewriting->failed |= result == NO_INSTRUCTION;
    return result;
}

static void write_instruction(struct rewriting *rewriting, const struct instruction *instruction,
                              struct buffer *out)
{
    struct span code = rewriting->body->code;
    int64_t end = moved(rewriting, instruction->end);
    if (instruction->code == OP_SWITCH) {
        emit(out, OP_SWITCH, instruction->operand);
        for (size_t i = 0; i < instruction_target_count(instruction); i++)
            buffer_append_u32(
                out, (uint32_t)(moved(rewriting, instruction_target(instruction, i)) - end));
    } else if (!becomes_branch(rewriting, instruction)) {
        buffer_append(out, code.data + instruction->offset, instruction->end - instruction->offset);
    } else if (instruction->code == OP_RET) {
        emit(out, OP_BR, moved(rewriting, (int64_t)code.size) - end);
    } else {
        emit(out, opcode_widened(instruction->code),
             moved(rewriting, instruction_target(instruction, 0)) - end);
    }
}

static void move_range(struct rewriting *rewriting, uint32_t *offset, uint32_t *size)
{
    uint32_t end = moved(rewriting, (int64_t)*offset + *size);
    *offset = moved(rewriting, *offset);
    *size = end - *offset;
}

static void write_clauses(struct rewriting *rewriting, struct span clauses, size_t body_start,
                          struct buffer *out)
{
    while (!out->failed && (out->size - body_start) % 4)
        buffer_append_u8(out, 0);
    buffer_append_u32(out, FAT_CLAUSE_SECTION | (uint32_t)(clauses.size + 4) << 8);
    struct reader reader = reader_of(clauses);
    for (struct il_clause clause; il_clause_next(&reader, &clause);) {
        move_range(rewriting, &clause.try_offset, &clause.try_size);
        move_range(rewriting, &clause.handler_offset, &clause.handler_size);
        if (clause.kind & CLAUSE_FILTER)
            clause.token_or_filter = moved(rewriting, clause.token_or_filter);
        buffer_append(out, &clause, sizeof clause);
    }
}

static void write_body(struct rewriting *rewriting, struct span clauses, struct buffer *out)
{
    const struct method_body *body = rewriting->body;
    const struct il_additions *additions = rewriting->additions;
    size_t start = out->size;
    size_t ending = additions->epilogue.size ? additions->epilogue.size + 1 : 0;
    uint32_t max_stack = body->max_stack + additions->extra_stack;
    buffer_append_u16(out, FAT_HEADER | (body->zeroes_locals ? INIT_LOCALS : 0) |
                               (clauses.size ? MORE_SECTIONS : 0));
    buffer_append_u16(out, max_stack > UINT16_MAX ? UINT16_MAX : (uint16_t)max_stack);
    buffer_append_u32(out, rewriting->moved[body->code.size] + (uint32_t)ending);
    buffer_append_u32(out, additions->locals_token ? additions->locals_token : body->locals_token);

    buffer_append_span(out, additions->prologue);
    struct reader il = reader_of(body->code);
    for (struct instruction instruction; instruction_next(&il, &instruction);)
        write_instruction(rewriting, &instruction, out);
    if (ending) {
        buffer_append_span(out, additions->epilogue);
        emit(out, OP_RET, 0);
    }
    if (clauses.size)
        write_clauses(rewriting, clauses, start, out);
}

bool il_rewrite(const struct method_body *body, const struct il_additions *additions,
                struct buffer *out)
{
    struct buffer clauses = {0};
    struct rewriting rewriting = {.body = body, .additions = additions};
    if (body->code.size <= LARGEST_CODE && method_body_clauses(body->sections, &clauses))
        rewriting.moved = malloc((body->code.size + 1) * sizeof *rewriting.moved);
    rewriting.failed = !rewriting.moved;
    if (!rewriting.failed)
        lay_out(&rewriting);
    if (!rewriting.failed)
        write_body(&rewriting, buffer_span(&clauses), out);
    free(rewriting.moved);
    buffer_free(&clauses);
    return !rewriting.failed && !out->failed;
}
