// The passes of the IL checker, in the order in which il_check runs them. Each has a file of its
// name, and relies on the earlier passes having found nothing but tolerated faults.
#pragma once

#include "cil/check_state.h"

void check_layout(struct check *check);
// Fills `regions`, which has room for the body and for three regions for each clause.
void check_clauses(struct check *check);
void check_transfers(struct check *check);
void check_stack(struct check *check);

// Used by two passes. Checks the local, argument or token that the instruction names, and returns
// what the token stands for, if the instruction has one of the right kind.
struct il_token check_operand(struct check *check, const struct instruction *instruction);
