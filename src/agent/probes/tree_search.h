// Finds the callees that a call tree needs probes in: those of the program's own code, to a depth,
// the nearest first. It keeps no state, and runs in a callback or on the housekeeping thread.
#pragma once

#include "agent/calls/callees.h"
#include "agent/probes/probe.h"

struct tree_edge {
    struct probe *caller, *callee;
};

struct tree_search {
    struct buffer roots;   // of struct probe *
    struct buffer modules; // of const struct module *: all that may be the program's own
    struct buffer into;    // globs of further assemblies, one to a line
    unsigned depth;
    size_t most_callees;

    struct buffer edges; // the result
    bool is_cut;         // there were more callees
};

// Whether a search could find anything in the module. It must have metadata.
bool tree_search_may_enter(const struct module *module, struct span into);
void tree_search_run(struct tree_search *search);
void tree_search_free(struct tree_search *search);
