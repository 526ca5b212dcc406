#include "cil/measures.h"

#include "cil/body.h"
#include "cil/decode.h"

#include <stdlib.h>

static bool is_in_handler(struct span clauses, uint32_t offset)
{
    struct reader list = reader_of(clauses);
    for (struct il_clause clause; il_clause_next(&list, &clause);)
        if (offset - clause.handler_offset < clause.handler_size)
            return true;
    return false;
}

// `starts` has a flag for each offset, or is NULL if there was no memory for it.
static void start_block(struct il_measures *measures, bool *starts, size_t size, int64_t offset)
{
    if (!starts || offset <= 0 || (uint64_t)offset >= size || starts[offset])
        return;
    starts[offset] = true;
    measures->blocks++;
}

struct il_measures il_measure(struct span il, struct span clauses)
{
    struct il_measures measures = {.blocks = 1};
    bool *starts = il.size ? calloc(il.size, sizeof *starts) : NULL;
    struct reader reader = reader_of(il);
    for (struct instruction next; instruction_next(&reader, &next);) {
        unsigned code = next.code;
        measures.instructions++;
        measures.variable_uses +=
            (code >= OP_LDARG_0 && code <= OP_STLOC_S) || (code >= OP_LDARG && code <= OP_STLOC);
        measures.has_stackalloc |= code == OP_LOCALLOC;
        measures.has_tail_call |= code == OP_TAIL;
        // The JIT drops a jump to the next instruction.
        if (next.opcode->flow <= FLOW_PREFIX || (opcode_widened(code) == OP_BR && !next.operand))
            continue;
        start_block(&measures, starts, il.size, next.end);
        for (size_t i = 0; i < instruction_target_count(&next); i++) {
            int64_t target = instruction_target(&next, i);
            start_block(&measures, starts, il.size, target);
            if (target > next.offset)
                continue;
            measures.has_loop = true;
            if (!measures.has_loop_in_handler && target >= 0)
                measures.has_loop_in_handler = is_in_handler(clauses, (uint32_t)target);
        }
    }
    free(starts);
    return measures;
}
