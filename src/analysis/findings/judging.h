// Turns the facts of one process into rows, and judges them.
#pragma once

#include "analysis/findings/process_facts.h"

// The rows of all processes so far. The lists hold pointers into the arena.
struct site_rows {
    struct buffer all;
    struct buffer judged; // the rows and the callers' shares that have a finding
    struct arena arena;
    unsigned kinds; // the KIND_BIT of each kind that any row has
};

struct judging_request {
    struct process_facts *facts;
    const struct event *event; // its time is the time of judging
    const struct selection *selection;
    uint64_t features;
    bool is_final; // so the findings about the whole process and its files are wanted too
    bool has_ended_abruptly;
};

// False when memory runs out.
bool judge_process(const struct judging_request *request, struct site_rows *rows);
