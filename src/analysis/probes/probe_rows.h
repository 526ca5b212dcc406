// A reducer that collects the outcome and the figures of every probe, with its slow calls and the
// runtime's ReJIT errors. probes.h completes the result after the pass.
//
// `struct probes` owns its rows, its lists and copies of their texts, until probes_free.
#pragma once

#include "analysis/read/pass.h"
#include "base/map.h"
#include "metadata/near_names.h"
#include "metadata/probe_pattern.h"

struct slow_call {
    struct slow_call *next; // the next slowest
    struct record_slow_call record;
    struct source_stack stack;
};

struct rejit_error {
    struct rejit_error *next;
    struct rejit_error *next_failure; // of the same probe
    struct record_rejit_error record;
    uint64_t pid;
    uint64_t probe_key;
    uint64_t repeats; // in the first of several like errors, their number; 0 in the others
};

// The probes that one request placed in one process.
struct probed_set {
    struct probed_set *next;
    struct record_probe_set record;
    uint64_t pid;
    const struct recorded_process *process; // valid only until probes_conclude returns
    bool is_described;                      // `record` was read
    bool is_list;                           // it came from `probe --list`, so nothing was placed
    bool has_died;           // its process ended without a shutdown while the probes were placed
    struct record_tree tree; // the latest, whose depth is 0 if there is none
    struct buffer tree_bytes;
};

// The calls of one method on one path from a probed method.
struct call_node {
    const struct probe_row *row;
    uint64_t calls, completed, total_ns, self_ns;
    struct call_node *first_callee, *next; // the longest first
};

struct probe_row {
    struct record_probe record;
    uint64_t pid;
    uint64_t probe_key;
    const struct probed_set *set; // NULL for a dynamic method
    struct slow_call *slow_calls;
    struct call_node *tree;             // NULL without --tree
    const struct rejit_error *failures; // of single instantiations, each once
    struct source_frame site;           // for a dynamic method, where it was created or first used
    bool is_site_first_use;             // the creator is unknown, so `site` is the first use
};

struct unmatched_pattern {
    struct unmatched_pattern *next;
    struct span text;
    struct probe_pattern pattern;
    struct near_names near;
    bool has_agents_names; // `near` is from the agent, which also sees methods that never ran
    bool is_found;
};

// A zeroed struct is empty. Times in the records count from the start of the recording.
struct probes {
    bool has_only_set; // if so, every set but `only_set` is ignored; that id may be 0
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
// Adds a row with a copy of the record. Returns NULL when memory runs out.
struct probe_row *probes_add_row(struct probes *probes, const struct record_probe *record,
                                 uint64_t pid);
// Also finds a row that is only a callee in a tree, and so is not in the list. NULL if there is
// none.
struct probe_row *probes_find(const struct probes *probes, const struct probed_set *set,
                              uint64_t probe);
// Sorts the rows by total time, the largest first.
void probes_sort(struct probes *probes);
// Replaces the frame's texts with copies that `probes` owns. Returns false when memory runs out.
bool probes_copy_frame(struct probes *probes, struct source_frame *frame);
