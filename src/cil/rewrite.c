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
    LOCAL_ACCESS_SIZE = 4,
    LARGEST_SECTION = 0xFFFFFF,
    LARGEST_CODE = 16 * 1024 * 1024,
};

#define NO_INSTRUCTION UINT32_MAX

struct rewriting {
    const struct method_body *body;
    const struct il_additions *additions;
    uint32_t *moved; // the new offset for each old one, and for the end
    bool is_protected;
    bool keeps_result;
    bool has_ending;
    bool failed;
};

// Every branch takes its long form, so one pass settles all offsets.
static uint32_t new_size(const struct rewriting *rewriting, const struct instruction *instruction)
{
    if (instruction->code == OP_RET && rewriting->has_ending)
        return LONG_BRANCH_SIZE + (rewriting->keeps_result ? LOCAL_ACCESS_SIZE : 0);
    return instruction->opcode->operand == OPERAND_SHORT_BRANCH
               ? LONG_BRANCH_SIZE
               : instruction->end - instruction->offset;
}

// Appends those at the offset, unless `out` is NULL, and returns their size. `next` counts the
// insertions already used.
static size_t insert_at(const struct il_additions *additions, uint32_t offset, size_t *next,
                        struct buffer *out)
{
    size_t size = 0;
    for (; *next < additions->insertion_count && additions->insertions[*next].offset == offset;
         ++*next) {
        size += additions->insertions[*next].code.size;
        if (out)
            buffer_append_span(out, additions->insertions[*next].code);
    }
    return size;
}

// A rare part consists of a branch that skips it, a protected region that holds only a `leave`, and
// the finally handler with the code.
static uint32_t rare_size(struct span code)
{
    return code.size ? 2 * LONG_BRANCH_SIZE + (uint32_t)code.size + 1 : 0;
}

static void write_rare_part(struct span code, struct buffer *out)
{
    if (!code.size)
        return;
    emit(out, OP_BRFALSE, rare_size(code) - LONG_BRANCH_SIZE);
    emit(out, OP_LEAVE, (int64_t)code.size + 1);
    buffer_append_span(out, code);
    emit(out, OP_ENDFINALLY, 0);
}

static void write_rare_clause(struct span code, size_t offset, struct buffer *out)
{
    uint32_t start = (uint32_t)offset + LONG_BRANCH_SIZE;
    struct il_clause clause = {CLAUSE_FINALLY,          start,
                               LONG_BRANCH_SIZE,        start + LONG_BRANCH_SIZE,
                               (uint32_t)code.size + 1, 0};
    if (code.size)
        buffer_append(out, &clause, sizeof clause);
}

static size_t added_clauses(const struct rewriting *rewriting)
{
    const struct il_additions *additions = rewriting->additions;
    return (size_t)rewriting->is_protected + (additions->after_prologue.size > 0) +
           (additions->after_epilogue.size > 0);
}

static void lay_out(struct rewriting *rewriting)
{
    struct reader il = reader_of(rewriting->body->code);
    uint32_t next = (uint32_t)rewriting->additions->prologue.size +
                    rare_size(rewriting->additions->after_prologue);
    size_t inserted = 0;
    memset(rewriting->moved, 0xFF, il.size * sizeof *rewriting->moved);
    for (struct instruction instruction; instruction_next(&il, &instruction);) {
        rewriting->moved[instruction.offset] = next;
        next += (uint32_t)insert_at(rewriting->additions, instruction.offset, &inserted, NULL) +
                new_size(rewriting, &instruction);
    }
    rewriting->moved[il.size] = next;
    rewriting->failed |= il.failed || inserted < rewriting->additions->insertion_count ||
                         (rewriting->has_ending && il_has_tail_call(rewriting->body->code));
}

// The handler lies between the body and the epilogue, and ends in `endfault`.
static uint32_t handler_size(const struct rewriting *rewriting)
{
    return rewriting->is_protected ? (uint32_t)rewriting->additions->on_exception.size + 1 : 0;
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
    } else if (instruction->code == OP_RET && rewriting->has_ending) {
        if (rewriting->keeps_result)
            emit(out, OP_STLOC, rewriting->additions->result_local);
        emit(out, rewriting->is_protected ? OP_LEAVE : OP_BR,
             moved(rewriting, (int64_t)code.size) + handler_size(rewriting) - end);
    } else if (instruction_target_count(instruction)) {
        emit(out, opcode_widened(instruction->code),
             moved(rewriting, instruction_target(instruction, 0)) - end);
    } else {
        buffer_append(out, code.data + instruction->offset, instruction->end - instruction->offset);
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
    size_t size = 4 + clauses.size + added_clauses(rewriting) * sizeof(struct il_clause);
    rewriting->failed |= size > LARGEST_SECTION;
    buffer_append_u32(out, FAT_CLAUSE_SECTION | (uint32_t)size << 8);
    const struct il_additions *additions = rewriting->additions;
    write_rare_clause(additions->after_prologue, additions->prologue.size, out);
    struct reader reader = reader_of(clauses);
    for (struct il_clause clause; il_clause_next(&reader, &clause);) {
        move_range(rewriting, &clause.try_offset, &clause.try_size);
        move_range(rewriting, &clause.handler_offset, &clause.handler_size);
        if (clause.kind & CLAUSE_FILTER)
            clause.token_or_filter = moved(rewriting, clause.token_or_filter);
        buffer_append(out, &clause, sizeof clause);
    }
    // Inner clauses must come first, so the clause around the whole body follows the body's own.
    uint32_t start = rewriting->moved[0];
    uint32_t end = rewriting->moved[rewriting->body->code.size];
    struct il_clause outermost = {
        CLAUSE_FAULT, start, end - start, end, handler_size(rewriting), 0};
    if (rewriting->is_protected)
        buffer_append(out, &outermost, sizeof outermost);
    write_rare_clause(additions->after_epilogue,
                      end + handler_size(rewriting) + additions->epilogue.size, out);
}

static void write_demand_for_optimising(const struct il_additions *additions, struct buffer *out)
{
    emit(out, OP_TAIL, 0);
    emit(out, OP_CALL, additions->optimised_as);
    emit(out, OP_RET, 0);
    if (!additions->may_get_async_version)
        return;
    size_t loop = out->size;
    emit(out, OP_LDC_I4_0, 0);
    emit(out, OP_LOCALLOC, 0);
    emit(out, OP_POP, 0);
    emit(out, OP_BR, -(int64_t)(out->size - loop + LONG_BRANCH_SIZE));
}

static void write_code(struct rewriting *rewriting, struct buffer *out, struct buffer *map)
{
    const struct il_additions *additions = rewriting->additions;
    struct reader il = reader_of(rewriting->body->code);
    size_t inserted = 0;
    buffer_append_span(out, additions->prologue);
    write_rare_part(additions->after_prologue, out);
    for (struct instruction instruction; instruction_next(&il, &instruction);) {
        struct il_move move = {instruction.offset, rewriting->moved[instruction.offset], true};
        if (map)
            buffer_append(map, &move, sizeof move);
        (void)insert_at(additions, instruction.offset, &inserted, out);
        write_instruction(rewriting, &instruction, out);
    }
    if (rewriting->is_protected) {
        buffer_append_span(out, additions->on_exception);
        emit(out, OP_ENDFINALLY, 0);
    }
    buffer_append_span(out, additions->epilogue);
    write_rare_part(additions->after_epilogue, out);
    if (rewriting->keeps_result)
        emit(out, OP_LDLOC, additions->result_local);
    if (rewriting->has_ending)
        emit(out, OP_RET, 0);
    if (additions->optimised_as)
        write_demand_for_optimising(additions, out);
}

static void write_body(struct rewriting *rewriting, struct span clauses, struct buffer *out,
                       struct buffer *map)
{
    const struct method_body *body = rewriting->body;
    const struct il_additions *additions = rewriting->additions;
    size_t start = out->size;
    bool has_clauses = clauses.size || added_clauses(rewriting);
    uint32_t max_stack = body->max_stack + additions->extra_stack;
    buffer_append_u16(out, FAT_HEADER | (body->zeroes_locals ? INIT_LOCALS : 0) |
                               (has_clauses ? MORE_SECTIONS : 0));
    buffer_append_u16(out, max_stack > UINT16_MAX ? UINT16_MAX : (uint16_t)max_stack);
    size_t size_at = out->size;
    buffer_append_u32(out, 0);
    buffer_append_u32(out, additions->locals_token ? additions->locals_token : body->locals_token);

    size_t code_start = out->size;
    write_code(rewriting, out, map);
    uint32_t code_size = (uint32_t)(out->size - code_start);
    if (!out->failed)
        memcpy(out->data + size_at, &code_size, sizeof code_size);
    if (has_clauses)
        write_clauses(rewriting, clauses, start, out);
}

bool il_rewrite(const struct method_body *body, const struct il_additions *additions,
                struct buffer *out, struct buffer *map)
{
    struct buffer clauses = {0};
    bool is_protected = additions->on_exception.size > 0;
    struct rewriting rewriting = {
        .body = body,
        .additions = additions,
        .is_protected = is_protected,
        .keeps_result = is_protected && additions->result_local != IL_NO_RESULT,
        .has_ending = is_protected || additions->epilogue.size,
    };
    if (body->code.size <= LARGEST_CODE && method_body_clauses(body->sections, &clauses))
        rewriting.moved = malloc((body->code.size + 1) * sizeof *rewriting.moved);
    rewriting.failed = !rewriting.moved;
    if (!rewriting.failed)
        lay_out(&rewriting);
    if (!rewriting.failed)
        write_body(&rewriting, buffer_span(&clauses), out, map);
    free(rewriting.moved);
    buffer_free(&clauses);
    return !rewriting.failed && !out->failed && !(map && map->failed);
}

bool il_has_tail_call(struct span code)
{
    struct reader il = reader_of(code);
    for (struct instruction instruction; instruction_next(&il, &instruction);)
        if (instruction.code == OP_TAIL || instruction.code == OP_JMP)
            return true;
    return false;
}
