// Finds which of the program's methods a piece of generated code has inlined, as MVC's compiled
// expressions do with a controller's actions. The generated code's own IL is not at hand. If the
// agent saw it being compiled, it has listed what the JIT asked to inline. Otherwise each method
// that could lead to the callee is compared with what the machine code calls and makes.
#pragma once

#include "analysis/source/call_search.h"

// Runs a search that has no start yet, and lists the paths from the methods that fit best.
void inlined_roots_search(struct call_search *search, bool mentions_list_inlinees);
