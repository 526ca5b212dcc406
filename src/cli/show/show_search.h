// Chooses the one compilation that an id, a name or an address stands for. A query borrows its
// text, and a match borrows the recording's process.
#pragma once

#include "analysis/read/pass.h"

enum query_kind {
    QUERY_ID,
    QUERY_ADDRESS,
    QUERY_NAME
};

struct query {
    enum query_kind kind;
    const char *text;
    uint64_t number; // the id or the address
};

enum {
    MOST_RECENT_MATCHES = 6
};

struct match {
    const struct recorded_process *process;
    uint64_t id; // the id within its process
    uint64_t body;
    uint64_t collectible_module;
    uint64_t count;                       // how many compilations match, this one included
    uint64_t recent[MOST_RECENT_MATCHES]; // the ids of the last few, as a ring
};

bool query_parse(const char *text, struct query *query, struct error *error);

// Fails, saying why, if nothing matches. Fills a zeroed `survey`, which the caller frees.
bool query_search(const struct query *query, const struct recording *recording,
                  const struct selection *selection, struct match *match, struct survey *survey,
                  struct error *error);
// Appends a sentence on the other matches and how to reach them, if there are any.
void match_describe_others(const struct match *match, const struct query *query,
                           const struct recording *recording, const struct selection *selection,
                           struct buffer *out);
