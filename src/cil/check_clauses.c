// The checker's second pass, which checks the exception clauses and turns them into a tree of
// regions (ECMA-335 I.12.4.2.7).
#include "cil/check_passes.h"

#include <stdlib.h>

static bool is_boundary(const struct check *check, uint64_t offset)
{
    return offset == check->size ||
           (offset < check->size && check->bytes[offset].starts_instruction);
}

static struct check_region region_of(struct check *check, uint32_t clause, enum region_kind kind,
                                     uint32_t start, uint64_t end)
{
    const char *problem = NULL;
    if (end <= start)
        problem = "is empty";
    else if (end > check->size)
        problem = "reaches past the end of the body";
    else if (!is_boundary(check, start) || !is_boundary(check, end))
        problem = "starts or ends inside an instruction";
    if (problem) {
        const char *part = kind == REGION_FILTER ? "filter" : "handler";
        check_report(check, STAGE_REGIONS, "bad-clause", start,
                     "the %s of exception clause %u, from IL_%04x to IL_%04llx, %s",
                     kind == REGION_TRY ? "try block" : part, clause, start,
                     (unsigned long long)end, problem);
    }
    return (struct check_region){
        .kind = kind, .start = start, .end = (uint32_t)end, .clause = clause};
}

// The kind of a clause's handler; REGION_BODY if the kind of clause is unknown.
static enum region_kind handler_kind(uint32_t clause_kind)
{
    switch (clause_kind) {
    case CLAUSE_CATCH:
    case CLAUSE_FILTER:
        return REGION_CATCH;
    case CLAUSE_FINALLY:
        return REGION_FINALLY;
    case CLAUSE_FAULT:
        return REGION_FAULT;
    default:
        return REGION_BODY;
    }
}

static uint32_t list_regions(struct check *check)
{
    struct check_region *next = check->regions;
    *next++ = (struct check_region){.kind = REGION_BODY, .end = check->size};
    for (uint32_t i = 0; i < check->method->clauses.size / sizeof(struct il_clause); i++) {
        struct il_clause clause = check_clause(check, i);
        if (handler_kind(clause.kind) == REGION_BODY)
            check_report(check, STAGE_REGIONS, "bad-clause", clause.try_offset,
                         "exception clause %u, at IL_%04x, has the unknown kind 0x%X", i,
                         clause.try_offset, clause.kind);
        *next++ = region_of(check, i, REGION_TRY, clause.try_offset,
                            (uint64_t)clause.try_offset + clause.try_size);
        *next++ = region_of(check, i, handler_kind(clause.kind), clause.handler_offset,
                            (uint64_t)clause.handler_offset + clause.handler_size);
        if (clause.kind == CLAUSE_FILTER)
            *next++ =
                region_of(check, i, REGION_FILTER, clause.token_or_filter, clause.handler_offset);
    }
    return (uint32_t)(next - check->regions);
}

static int outermost_first(const void *left, const void *right)
{
    const struct check_region *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end > b->end ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->clause < b->clause) - (a->clause > b->clause);
}

static void adopt(struct check *check, uint32_t parent_index, uint32_t index)
{
    const struct check_region *parent = &check->regions[parent_index];
    struct check_region *region = &check->regions[index];
    bool is_try = region->kind == REGION_TRY;
    bool starts_with_try = is_try && parent->kind == REGION_TRY && parent->start == region->start;
    region->parent = parent_index;
    region->around = starts_with_try && parent->end == region->end ? parent->around : parent_index;
    region->entered_from = is_try ? parent_index : index;
    if (starts_with_try)
        region->entered_from = parent->entered_from;
    region->nearest_catch = region->kind == REGION_CATCH ? index : parent->nearest_catch;
    region->nearest_unleavable =
        is_try || region->kind == REGION_CATCH ? parent->nearest_unleavable : index;

    if (region->end > parent->end)
        check_report(check, STAGE_REGIONS, "bad-clause", region->start,
                     "a block of exception clause %u starts at IL_%04x, inside a block of clause "
                     "%u, and ends outside it",
                     region->clause, region->start, parent->clause);
    else if (parent_index && parent->clause < region->clause)
        check_report(check, STAGE_REGIONS, "bad-clause", region->start,
                     "exception clause %u, at IL_%04x, lies inside clause %u and must be listed "
                     "before it",
                     region->clause, region->start, parent->clause);
}

static void nest_regions(struct check *check, uint32_t count)
{
    uint32_t current = 0, next = 1;
    for (uint32_t offset = 0; offset < check->size; offset++) {
        while (check->regions[current].end <= offset)
            current = check->regions[current].parent;
        for (; next < count && check->regions[next].start == offset; next++) {
            adopt(check, current, next);
            current = next;
        }
        check->bytes[offset].region = current;
    }
}

static void check_beside_its_try(struct check *check, uint32_t count,
                                 const struct check_region *handler)
{
    struct il_clause clause = check_clause(check, handler->clause);
    struct check_region key = {.kind = REGION_TRY,
                               .start = clause.try_offset,
                               .end = clause.try_offset + clause.try_size,
                               .clause = handler->clause};
    const struct check_region *guarded =
        bsearch(&key, check->regions, count, sizeof key, outermost_first);
    if (guarded && guarded->around != handler->around)
        check_report(check, STAGE_REGIONS, "bad-clause", handler->start,
                     "the handler of exception clause %u, at IL_%04x, must lie beside its try "
                     "block at IL_%04x, in the same enclosing block",
                     handler->clause, handler->start, guarded->start);
}

void check_clauses(struct check *check)
{
    uint32_t count = list_regions(check);
    if (count == 1 || check->fault_stage <= STAGE_REGIONS)
        return;
    qsort(check->regions, count, sizeof *check->regions, outermost_first);
    nest_regions(check, count);
    for (uint32_t i = 1; i < count; i++)
        if (check->regions[i].kind != REGION_TRY)
            check_beside_its_try(check, count, &check->regions[i]);
}
