// What every pass learns: which processes there were, and what is missing from their records.
#pragma once

#include "analysis/common/selection.h"
#include "base/arena.h"
#include "record/cursor.h"
#include "record/recording.h"

struct process_summary {
    struct process_summary *next;
    uint64_t pid;
    uint64_t start_ns;
    uint64_t end_ns;         // of the latest thing recorded
    uint64_t compilations;   // those selected
    uint64_t features;       // asked for, and not given up
    uint64_t detail_from_ns; // rows before it were dropped; 0 if none was
    uint64_t notices;        // how many were read
    uint64_t checkpoint_flags;
    uint64_t machine; // this and the next are as in its process record; 0 until it is `described`
    uint64_t page_bytes;
    bool described; // its process record was read
    bool orderly_exit;
    bool detached;    // the recording ended, and the process went on
    bool was_running; // when it was read, so it needs no end
    struct span runtime;
    struct span command; // each argument is followed by a zero byte
    struct span entry;   // the assembly that it started in; empty if unknown
};

struct warning {
    struct warning *next;
    const char *text;
    bool is_aside; // no record is missing for it, as when a stray file was passed over
};

// Zeroed memory is an empty survey.
struct survey {
    struct process_summary *processes; // by start time
    struct process_summary *last_process;
    size_t process_count;
    struct warning *warnings;
    struct warning *last_warning;
    // A sentence on the first thing that may hide a finding, or NULL. A gate must not pass with it.
    const char *gap;
    uint64_t lost_compilations;
    uint64_t detail_from_ns; // the latest of the processes'
    uint64_t dropped_compilations;
    uint64_t dropped_processes;
    uint64_t end_ns;
    uint64_t features; // of any process
    bool read_anything;
    bool out_of_memory;
    struct arena arena;
};

void survey_free(struct survey *survey);

// NULL when memory runs out.
struct process_summary *survey_begin_process(struct survey *survey,
                                             const struct recorded_process *process);
// NULL if the pass did not meet it.
const struct process_summary *survey_find(const struct survey *survey,
                                          const struct recorded_process *process);
void survey_note(struct survey *survey, struct process_summary *summary,
                 const struct record *record);
// Before the summary's `end_ns` has moved up to the checkpoint.
void survey_note_gap(struct survey *survey, struct process_summary *summary,
                     const struct selection *selection, const struct record_checkpoint *checkpoint,
                     const struct running_totals *missed);

// Adds a sentence, unless it repeats the last one.
__attribute__((format(printf, 2, 3))) void survey_warn(struct survey *survey, const char *format,
                                                       ...);

// Sets `gap`, unless there is one already.
__attribute__((format(printf, 2, 3))) void survey_set_gap(struct survey *survey, const char *format,
                                                          ...);

// Fails, saying why, if the pass found nothing to read.
bool survey_check(const struct survey *survey, const struct recording *recording,
                  const struct selection *selection, struct error *error);
