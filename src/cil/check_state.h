// The state that the passes of the IL checker share, and how they report a fault. It lives for one
// call of il_check.
#pragma once

#include "cil/body.h"
#include "cil/check_method.h"
#include "cil/decode.h"

// The stages in which the JIT notices faults. The fault of the earliest stage is the one reported,
// and within a stage the first one found.
enum check_stage {
    STAGE_DECODING,
    STAGE_BLOCKS,
    STAGE_REGIONS,
    STAGE_IMPORT,    // reachable code, for the most part
    STAGE_TOLERATED, // the JIT may well compile it
    STAGE_NO_FAULT,
};

// What is known about one byte of the code. There is one more entry, for the end of the code.
struct check_byte {
    uint32_t region; // the innermost region that holds the byte
    uint32_t depth;  // of the stack before the instruction, or IL_UNKNOWN
    uint32_t next_pending;
    bool starts_instruction;
    bool is_reached;
    bool is_pending;
};

enum region_kind {
    REGION_BODY,
    REGION_CATCH, // also the handler that follows a filter
    REGION_FILTER,
    REGION_FINALLY,
    REGION_FAULT,
    REGION_TRY,
};

// Regions name each other by index. Region 0 is the whole body.
struct check_region {
    enum region_kind kind;
    uint32_t start, end;
    uint32_t clause;
    uint32_t parent;
    uint32_t around; // the parent, skipping try blocks with this same range
    // The region that control must already be in to reach this one's start. For a try block, that
    // is the first parent that is not a try block with the same start. For the others it is the
    // region itself.
    uint32_t entered_from;
    // The innermost catch handler, and the innermost region that `leave` cannot exit. Each may be
    // this region itself.
    uint32_t nearest_catch;
    uint32_t nearest_unleavable;
};

struct check {
    const struct il_method *method;
    uint32_t size;
    struct check_byte *bytes;
    struct check_region *regions;
    struct il_fault *fault;
    enum check_stage fault_stage;
    bool lost_depth;
};

__attribute__((format(printf, 5, 6))) void check_report(struct check *check, enum check_stage stage,
                                                        const char *rule, uint32_t offset,
                                                        const char *format, ...);
// Like check_report, but starts the message with the instruction, as in `"add" at IL_0001 `.
__attribute__((format(printf, 5, 6))) void
check_report_instruction(struct check *check, enum check_stage stage, const char *rule,
                         const struct instruction *instruction, const char *format, ...);

static inline bool instruction_falls_through(const struct instruction *instruction)
{
    enum flow flow = instruction->opcode->flow;
    return flow == FLOW_NEXT || flow == FLOW_PREFIX || flow == FLOW_BRANCH;
}

static inline bool instruction_is_leave(const struct instruction *instruction)
{
    return opcode_widened(instruction->code) == OP_LEAVE;
}

static inline struct il_clause check_clause(const struct check *check, uint32_t index)
{
    struct il_clause clause;
    memcpy(&clause, check->method->clauses.data + index * sizeof clause, sizeof clause);
    return clause;
}
