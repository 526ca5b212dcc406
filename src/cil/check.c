#include "cil/check.h"

#include "cil/check_state.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    LARGEST_PART = 16 * 1024 * 1024,
    REGIONS_PER_CLAUSE = 3,
};

static bool claim_fault(struct check *check, enum check_stage stage, const char *rule,
                        uint32_t offset)
{
    if (stage >= check->fault_stage)
        return false;
    check->fault_stage = stage;
    *check->fault = (struct il_fault){.offset = offset, .rule = rule};
    return true;
}

void check_report(struct check *check, enum check_stage stage, const char *rule, uint32_t offset,
                  const char *format, ...)
{
    if (!claim_fault(check, stage, rule, offset))
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(check->fault->message, sizeof check->fault->message, format, arguments);
    va_end(arguments);
}

void check_blame(struct check *check, enum check_stage stage, const char *rule,
                 const struct instruction *instruction, const char *format, ...)
{
    if (!claim_fault(check, stage, rule, instruction->offset))
        return;
    char *message = check->fault->message;
    size_t room = sizeof check->fault->message;
    (void)snprintf(message, room, "\"%s\" at IL_%04x ", instruction->opcode->name,
                   instruction->offset);
    size_t used = strlen(message);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message + used, room - used, format, arguments);
    va_end(arguments);
}

static enum il_verdict run_passes(struct check *check)
{
    static void (*const PASSES[])(struct check *) = {check_layout, check_clauses, check_transfers,
                                                     check_stack};
    for (size_t i = 0; i < COUNT_OF(PASSES) && check->fault_stage >= STAGE_TOLERATED; i++)
        PASSES[i](check);
    if (check->fault_stage != STAGE_NO_FAULT)
        return IL_BROKEN;
    return check->lost_depth ? IL_PARTLY_CHECKED : IL_SOUND;
}

enum il_verdict il_check(const struct il_method *method, struct il_fault *fault)
{
    *fault = (struct il_fault){0};
    if (method->code.size > LARGEST_PART || method->clauses.size > LARGEST_PART)
        return IL_UNCHECKED;
    size_t clause_count = method->clauses.size / sizeof(struct il_clause);
    struct check check = {
        .method = method,
        .size = (uint32_t)method->code.size,
        .spots = calloc(method->code.size + 1, sizeof *check.spots),
        .regions = calloc(1 + REGIONS_PER_CLAUSE * clause_count, sizeof *check.regions),
        .fault = fault,
        .fault_stage = STAGE_NO_FAULT,
    };
    enum il_verdict verdict = check.spots && check.regions ? run_passes(&check) : IL_UNCHECKED;
    free(check.spots);
    free(check.regions);
    return verdict;
}
