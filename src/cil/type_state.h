// The state of following the types in one body, and how each instruction changes it.
#pragma once

#include "base/map.h"
#include "cil/check_method.h"
#include "cil/decode.h"
#include "cil/stack_types.h"

// A stack is the index of its top slot, plus one. Slots never change, so stacks share them, and
// keeping the stack for a branch costs nothing.
struct stack_slot {
    struct stack_type type;
    uint32_t below;
};

struct type_state {
    struct buffer slots;
    struct buffer arguments, locals; // of struct stack_type
    struct stack_type result;
    bool returns_value;
    struct span descriptions;
    struct map offsets;  // where each token's description starts, plus one
    uint64_t bytes_read; // of descriptions, which measures the work done

    struct instruction instruction;
    uint32_t stack;
    bool is_lost; // the stack is unknown from here on, until another path joins
    bool is_constrained;

    struct il_fault *fault;
    enum stack_fit worst;
};

// Applies `state->instruction` to the stack, and notes a fault if it is worse than any so far.
void type_state_step(struct type_state *state);
void type_state_push(struct type_state *state, struct stack_type type);
// Checks that two stacks which meet at `offset` agree. Returns the work that took.
size_t type_state_join(struct type_state *state, uint32_t offset, uint32_t first, uint32_t second);
