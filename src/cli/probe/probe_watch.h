// Follows one set of probes in a growing recording, and shows it on a terminal. A watch is for one
// thread, and probe_watch_close frees all that it holds.
#pragma once

#include "analysis/probes/probes.h"

// An open watch must not move in memory, and must be closed even after a failure.
struct probe_watch {
    struct probes probes;
    struct recording recording;
    struct survey survey;
    struct process_summary *summary;
    struct cursor *cursor;
    size_t lines_drawn;
};

bool probe_watch_open(struct probe_watch *watch, const char *recording, uint64_t set,
                      struct error *error);
// Erases what was drawn.
void probe_watch_close(struct probe_watch *watch);
// Fails only for lack of memory.
bool probe_watch_read(struct probe_watch *watch, struct error *error);

// Whether every probe's first outcome has been read.
bool probe_watch_is_placed(const struct probe_watch *watch);
// Whether the set has ended, or has no probe left that could count a call.
bool probe_watch_is_over(const struct probe_watch *watch);
// Whether the descriptor is a terminal on which this command may move the cursor.
bool probe_may_redraw(int descriptor);
// Replaces the table on standard output. Does nothing unless that is a terminal.
void probe_watch_draw(struct probe_watch *watch, uint64_t spent_ns, uint64_t duration_ns);
