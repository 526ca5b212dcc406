#include "cil/check.h"

#include "cil/check_passes.h"

#include <stdlib.h>

enum {
    LARGEST_PART = 16 * 1024 * 1024,
    REGIONS_PER_CLAUSE = 3,
};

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
        .bytes = calloc(method->code.size + 1, sizeof *check.bytes),
        .regions = calloc(1 + REGIONS_PER_CLAUSE * clause_count, sizeof *check.regions),
        .fault = fault,
        .fault_stage = STAGE_NO_FAULT,
    };
    enum il_verdict verdict = check.bytes && check.regions ? run_passes(&check) : IL_UNCHECKED;
    free(check.bytes);
    free(check.regions);
    return verdict;
}
