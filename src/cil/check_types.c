// Each instruction is visited once, with the stack of the first path that reaches it. The other
// paths are only compared with that one where they join.
#include "cil/check_types.h"

#include "cil/body.h"
#include "cil/type_state.h"

#include <stdlib.h>

enum {
    LARGEST_CODE = 4 * 1024 * 1024,
    // In slots compared and in bytes of descriptions read. Real code needs a hundredth of it.
    MOST_WORK_PER_BYTE = 2000,
};

struct walk {
    struct type_state state;
    struct span code;
    uint32_t *stacks;      // before the instruction at each offset, plus one; 0 until it is reached
    struct buffer pending; // offsets
    uint64_t work;
    bool has_lost_a_path;
};

static void append_types(struct buffer *types, struct reader *described, uint64_t most)
{
    for (; most && reader_left(described); most--) {
        struct stack_type type = stack_type_of(described_type_take(described), NULL);
        buffer_append(types, &type, sizeof type);
    }
}

static bool read_own(struct type_state *state, const struct description *own)
{
    struct reader signature = reader_of(own->signature);
    struct reader locals = reader_of(own->arguments);
    struct method_signature method;
    if (!described_method_read(&signature, &method))
        return false;
    state->returns_value = !method.returns_void;
    state->result = stack_type_of(described_type_take(&signature), NULL);
    if (method.has_this && !method.explicit_this) {
        struct stack_type self = stack_type_of(own->type, NULL);
        self = stack_kind_is_value(self.kind) ? stack_type_address_of(self) : self;
        buffer_append(&state->arguments, &self, sizeof self);
    }
    append_types(&state->arguments, &signature, method.parameter_count);
    append_types(&state->locals, &locals, UINT64_MAX);
    return !state->arguments.failed && !state->locals.failed;
}

static bool read_descriptions(struct type_state *state)
{
    struct reader list = reader_of(state->descriptions);
    struct description description;
    if (!description_next(&list, &description) || description.token ||
        !read_own(state, &description))
        return false;
    for (size_t start = list.offset; description_next(&list, &description); start = list.offset) {
        struct map_slot *slot = map_insert(&state->offsets, description.token);
        if (slot)
            slot->number = start + 1;
    }
    return true;
}

// True if the offset had not been reached.
static bool arrive(struct walk *walk, int64_t offset, uint32_t stack)
{
    if (offset < 0 || (uint64_t)offset >= walk->code.size)
        return false;
    uint32_t known = walk->stacks[offset];
    if (known)
        walk->work += type_state_join(&walk->state, (uint32_t)offset, known - 1, stack);
    else
        walk->stacks[offset] = stack + 1;
    return !known;
}

static void branch_to(struct walk *walk, int64_t offset, uint32_t stack)
{
    if (arrive(walk, offset, stack))
        buffer_append_u32(&walk->pending, (uint32_t)offset);
}

static bool may_go_on(const struct walk *walk)
{
    return walk->state.worst != MISFITS && !walk->state.slots.failed &&
           walk->work + walk->state.bytes_read <
               MOST_WORK_PER_BYTE * walk->code.size + walk->state.descriptions.size;
}

static void follow(struct walk *walk, uint32_t offset)
{
    struct type_state *state = &walk->state;
    const struct instruction *instruction = &state->instruction;
    struct reader il = reader_of(walk->code);
    reader_seek(&il, offset);
    state->stack = walk->stacks[offset] - 1;
    state->is_lost = state->is_constrained = false;
    while (may_go_on(walk) && instruction_next(&il, &state->instruction)) {
        type_state_step(state);
        walk->has_lost_a_path |= state->is_lost;
        if (state->is_lost)
            return;
        bool is_leave = opcode_widened(instruction->code) == OP_LEAVE;
        for (size_t i = 0; i < instruction_target_count(instruction); i++)
            branch_to(walk, instruction_target(instruction, i), is_leave ? 0 : state->stack);
        if (instruction->opcode->flow > FLOW_BRANCH ||
            !arrive(walk, instruction->end, state->stack))
            return;
    }
}

static void reach_handlers(struct walk *walk, struct span clauses)
{
    type_state_push(&walk->state, (struct stack_type){.kind = STACK_OBJECT});
    uint32_t exception = walk->state.stack;
    struct reader reader = reader_of(clauses);
    for (struct il_clause clause; il_clause_next(&reader, &clause);) {
        bool catches = clause.kind == CLAUSE_CATCH || clause.kind == CLAUSE_FILTER;
        branch_to(walk, clause.handler_offset, catches ? exception : 0);
        if (clause.kind == CLAUSE_FILTER)
            branch_to(walk, clause.token_or_filter, exception);
    }
}

static enum il_verdict run(struct walk *walk, struct span clauses)
{
    branch_to(walk, 0, 0);
    reach_handlers(walk, clauses);
    for (size_t done = 0; done < walk->pending.size && may_go_on(walk); done += sizeof(uint32_t)) {
        uint32_t offset = 0;
        memcpy(&offset, walk->pending.data + done, sizeof offset);
        follow(walk, offset);
    }
    if (walk->state.worst != FITS)
        return IL_BROKEN;
    if (!may_go_on(walk) || walk->pending.failed)
        return IL_UNCHECKED;
    return walk->has_lost_a_path ? IL_PARTLY_CHECKED : IL_SOUND;
}

enum il_verdict il_check_types(struct span code, struct span clauses, struct span descriptions,
                               struct il_fault *fault)
{
    *fault = (struct il_fault){0};
    struct walk walk = {.state = {.descriptions = descriptions, .fault = fault}, .code = code};
    bool is_ready = code.size && code.size <= LARGEST_CODE && read_descriptions(&walk.state) &&
                    (walk.stacks = calloc(code.size, sizeof *walk.stacks));
    enum il_verdict verdict = is_ready ? run(&walk, clauses) : IL_UNCHECKED;
    free(walk.stacks);
    buffer_free(&walk.pending);
    buffer_free(&walk.state.slots);
    buffer_free(&walk.state.arguments);
    buffer_free(&walk.state.locals);
    map_free(&walk.state.offsets);
    return verdict;
}
