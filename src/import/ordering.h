// Puts a trace's events in the order of time. It holds only those that an event yet to come could
// still precede.
#pragma once

#include "diagnostics/nettrace.h"

// Set the first two fields, and zero the rest.
struct ordering {
    nettrace_visitor *visit;
    void *context;

    struct buffer held;
    size_t left_over; // how many stayed at the last release
    uint64_t arrivals;
};

// These two are false if memory ran out, or the visitor gave up.

// Copies the event. No later call may bring one from before `settled_ticks`.
bool ordering_add(struct ordering *ordering, const struct nettrace_event *event,
                  uint64_t settled_ticks);
// Visits the events up to that time.
bool ordering_release(struct ordering *ordering, uint64_t ticks);
void ordering_free(struct ordering *ordering);
