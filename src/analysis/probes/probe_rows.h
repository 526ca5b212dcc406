// The outcome and the figures of every probe, with slow calls and the runtime's ReJIT errors.
#pragma once

#include "analysis/read/pass.h"
#include "base/map.h"
#include "metadata/probe_pattern.h"

struct slow_call {
    struct slow_call *next; // a faster one
    struct record_slow_call record;
    struct source_stack stack;
};

struct rejit_error {
    struct rejit_error *next;
    struct rejit_error *next_failure; // of the same probe
    struct record_rejit_error record;
    uint64_t pid;
    uint64_t probe_key;
    uint64_t repeats; // how many errors are alike, in the first of them; 0 in the others
};

struct probed_set {
    struct probed_set *next;
    struct record_probe_set record;
    uint64_t pid;
    const struct recorded_process *process; // good only until probes_conclude returns
    bool is_described;                      // `record` was read
    bool is_list;
    bool has_died; // its process ended without a shutdown, before the set did
};

struct probe_row {
    struct record_probe record;
    uint64_t pid;
    uint64_t probe_key;
    const struct probed_set *set; // NULL for a dynamic method
    struct slow_call *slow_calls;
    const struct rejit_error *failures; // of single instantiations, each once
    struct source_frame site;           // that created or first used a dynamic method
    bool is_site_first_use;
};

struct unmatched_pattern {
    struct unmatched_pattern *next;
    struct span text;
    struct probe_pattern pattern;
    struct near_names near;
    bool has_agents_names; // which come from all methods, not only the compiled ones
    bool is_found;
};

// Zeroed memory is empty. Times in the records count from the start of the recording.
struct probes {
    bool has_only_set; // then all else is passed over, and `only_set` may be 0
    uint64_t only_set;

    struct buffer rows; // of pointers
    struct probed_set *sets;
    struct rejit_error *errors, *last_error;
    struct unmatched_pattern *unmatched;
    struct map rows_by_key, sets_by_key, errors_by_likeness, failures_by_probe;
    struct arena arena;
};

struct reducer probes_reducer(struct probes *probes);
void probes_free(struct probes *probes);

size_t probes_count(const struct probes *probes);
struct probe_row *probes_row(const struct probes *probes, size_t index);
size_t probes_count_in_state(const struct probes *probes, enum probe_state state);
// A copy of the record becomes a new row. NULL when memory runs out.
struct probe_row *probes_add_row(struct probes *probes, const struct record_probe *record,
                                 uint64_t pid);
// The costliest first.
void probes_sort(struct probes *probes);
bool probes_copy_frame(struct probes *probes, struct source_frame *frame);
