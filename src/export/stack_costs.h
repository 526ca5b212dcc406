// Sums costs by creator stack, for the formats that draw flame graphs. The sums add up to the
// totals of `report`.
#pragma once

#include "analysis/cpu/cpu_profile.h"
#include "export/export.h"

// Its texts are not yet escaped, and last only for the call that it is given to.
struct stack_cost {
    uint64_t pid;
    // Innermost first. The first frame says what was made. A frame that is not a method has its
    // label in brackets.
    const struct source_frame *frames;
    size_t frame_count;
    const struct origin *origin; // NULL without a creator
    uint64_t weights[WEIGHT_KINDS];
};

typedef enum reduction stack_cost_taker(void *state, const struct stack_cost *cost);

// Call view_survey first. Two stacks may read alike, as when a method in them was recompiled.
bool stack_costs_read(struct export_job *job, stack_cost_taker *take, void *state,
                      struct error *error);

// Offers the stacks that ran, which have only WEIGHT_CPU.
bool stack_costs_offer_cpu(const struct cpu_profile *profile, stack_cost_taker *take, void *state,
                           struct error *error);

// Appends "Cart.Add (Cart.cs:22)", or without a line only the method. It is not yet escaped.
void stack_costs_name_frame(const struct source_frame *frame, struct buffer *out);
