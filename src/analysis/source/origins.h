// Reduces a whole stack to its origin. An origin can depend on the creators' stacks that came
// before it, so the caller gives those in the order of the records.
//
// The origins last until origins_free. Only one thread may use them at a time.
#pragma once

#include "analysis/source/site_routes.h"
#include "analysis/source/whole_stack.h"

// A zeroed struct knows no origins.
struct origins {
    struct site_routes routes;
    struct map users; // a set of the program's methods, each with a library that it has used
    struct buffer roles;
    struct arena arena;
    bool out_of_memory;
};

void origins_free(struct origins *origins);

// The origin of the stack that was unpacked last, which must have a frame. `is_creator` says that
// it created code, and did not merely cause a compilation; only such stacks are learnt from. NULL
// when memory runs out.
const struct origin *origins_find(struct origins *origins, struct whole_stack *stack,
                                  bool is_creator);
