// Compares one of the program's methods with a piece of machine code that may have inlined it. It
// keeps no state but the graph's.
#pragma once

#include "analysis/source/call_search.h"

// Mentions, by their position in the code's list.
struct mention_set {
    uint64_t bits[MOST_MENTIONS / 64];
};

void mention_set_add(struct mention_set *set, const struct mention_set *more);
// How many of the set are not among `others`.
int mention_set_count_beyond(const struct mention_set *set, const struct mention_set *others);

struct likeness {
    struct mention_set possible; // the method explains these, with those on its way to the callee
    struct mention_set near;     // the program's own IL explains these
    int missing;                 // calls in the program's own IL of which the code has no trace
};

// `search` must have run, from the method among others. Its goal has the code's mentions.
struct likeness likeness_of(const struct call_search *search, struct graph_method *method);

bool mentions_call(struct span mentions, const struct graph_method *method);
// Generated code casts its argument to the type whose method it calls.
bool mentions_type_of(struct span mentions, const struct graph_method *method);
