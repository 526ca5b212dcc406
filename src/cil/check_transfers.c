// The checker's third pass, which checks how control enters and leaves protected regions (ECMA-335
// I.12.4.2.8). The JIT applies these rules to dead code too.
#include "cil/check_passes.h"

// This limit keeps the pass linear. A "leave" from inside more nested catch handlers than this is
// assumed to be legal.
enum {
    CATCHES_SEARCHED = 64
};

static const struct {
    const char *name, *way_out;
} REGION_WORDS[] = {
    [REGION_BODY] = {"body", "ret"},
    [REGION_CATCH] = {"catch handler", "leave"},
    [REGION_FILTER] = {"filter", "endfilter"},
    [REGION_FINALLY] = {"finally handler", "endfinally"},
    [REGION_FAULT] = {"fault handler", "endfinally"},
    [REGION_TRY] = {"try block", "leave"},
};

static const struct check_region *region_at(const struct check *check, uint32_t offset)
{
    return &check->regions[check->bytes[offset].region];
}

static bool region_holds(const struct check_region *region, uint32_t offset)
{
    return offset >= region->start && offset < region->end;
}

// The innermost region that control must already be in to go to `offset`.
static const struct check_region *region_required(const struct check *check, uint32_t offset)
{
    const struct check_region *region = region_at(check, offset);
    return region->start == offset ? &check->regions[region->entered_from] : region;
}

// A catch handler may "leave" to anywhere in its own try block.
static bool is_in_catch_of(const struct check *check, uint32_t offset,
                           const struct check_region *guarded)
{
    uint32_t index = region_at(check, offset)->nearest_catch;
    for (unsigned i = 0; index && i < CATCHES_SEARCHED; i++) {
        const struct check_region *handler = &check->regions[index];
        struct il_clause clause = check_clause(check, handler->clause);
        if (clause.try_offset == guarded->start && clause.try_size == guarded->end - guarded->start)
            return true;
        index = check->regions[handler->parent].nearest_catch;
    }
    return index != 0;
}

static void report_exit(struct check *check, const struct instruction *instruction,
                        const char *verb, const struct check_region *region)
{
    check_report_instruction(check, STAGE_REGIONS, "illegal-exit", instruction,
                             "%s out of the %s that starts at IL_%04x; use \"%s\"", verb,
                             REGION_WORDS[region->kind].name, region->start,
                             REGION_WORDS[region->kind].way_out);
}

static void check_edge(struct check *check, const struct instruction *instruction, const char *verb,
                       uint32_t target)
{
    bool is_leave = instruction_is_leave(instruction);
    const struct check_region *from = region_at(check, instruction->offset);
    if (is_leave)
        from = &check->regions[from->nearest_unleavable];
    if (!region_holds(from, target))
        report_exit(check, instruction, verb, from);

    const struct check_region *into = region_required(check, target);
    if (region_holds(into, instruction->offset) ||
        (is_leave && is_in_catch_of(check, instruction->offset, into)))
        return;
    check_report_instruction(check, STAGE_REGIONS, "illegal-entry", instruction,
                             "%s to IL_%04x, in the %s that starts at IL_%04x; %s", verb, target,
                             REGION_WORDS[into->kind].name, into->start,
                             into->kind == REGION_TRY ? "it can be entered only at its start"
                                                      : "only the runtime may enter it");
}

static void check_placement(struct check *check, const struct instruction *instruction)
{
    const struct check_region *region = region_at(check, instruction->offset);
    unsigned code = instruction->code;
    if ((code == OP_RET || code == OP_JMP) && region->kind != REGION_BODY)
        report_exit(check, instruction, "returns", region);
    if (code == OP_ENDFINALLY && region->kind != REGION_FINALLY && region->kind != REGION_FAULT)
        check_report_instruction(check, STAGE_REGIONS, "misplaced-instruction", instruction,
                                 "is not directly inside a finally or fault handler");
    if (code == OP_ENDFILTER && (region->kind != REGION_FILTER || instruction->end != region->end))
        check_report_instruction(check, STAGE_REGIONS, "misplaced-instruction", instruction,
                                 "is not the last instruction of a filter");
}

void check_transfers(struct check *check)
{
    if (check->method->clauses_unknown)
        return;
    const struct check_region *first = region_required(check, 0);
    if (first->kind != REGION_BODY)
        check_report(check, STAGE_REGIONS, "illegal-entry", 0,
                     "the method starts in a %s; only the runtime may enter one",
                     REGION_WORDS[first->kind].name);

    struct reader il = reader_of(check->method->code);
    for (struct instruction instruction; instruction_next(&il, &instruction);) {
        check_placement(check, &instruction);
        for (size_t i = 0; i < instruction_target_count(&instruction); i++)
            check_edge(check, &instruction, "branches",
                       (uint32_t)instruction_target(&instruction, i));
        if (instruction_falls_through(&instruction))
            check_edge(check, &instruction, "falls through", instruction.end);
    }
}
