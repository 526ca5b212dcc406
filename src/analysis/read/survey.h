// A survey is what every pass learns about a recording, whatever its reducers are: which processes
// it holds, and what is missing from their records. It ends up as the warnings of a command.
//
// The survey owns its summaries, warnings and texts, which last until survey_free. A failed
// allocation sets `out_of_memory`.
#pragma once

#include "analysis/common/selection.h"
#include "base/arena.h"
#include "record/cursor.h"
#include "record/recording.h"

// Times count from the start of the recording.
struct process_summary {
    struct process_summary *next;
    uint64_t pid;
    uint64_t start_ns;
    uint64_t end_ns;           // of the latest thing recorded
    uint64_t compilations;     // how many were selected
    uint64_t features;         // those that were asked for, less those that the agent gave up
    uint64_t detail_from_ns;   // rows before this time were dropped; 0 if none were
    uint64_t notices;          // how many were read
    uint64_t checkpoint_flags; // those that have been warned of
    uint64_t machine;          // from the process record, as is `page_bytes`; 0 until `described`
    uint64_t page_bytes;
    bool described; // its process record was read
    bool orderly_exit;
    bool detached;    // the recording ended while the process went on
    bool was_running; // it was running when it was read, so it needs no end record
    struct span runtime;
    struct span command; // each argument is followed by a zero byte
    struct span entry;   // the assembly that it started in; empty if unknown
};

struct warning {
    struct warning *next;
    const char *text;
    // An aside is a warning that does not mean that records are missing, such as one about a stray
    // file that was ignored.
    bool is_aside;
};

// A zeroed struct is an empty survey.
struct survey {
    struct process_summary *processes; // by start time
    struct process_summary *last_process;
    size_t process_count;
    struct warning *warnings;
    struct warning *last_warning;
    // A gap is missing evidence that may hide a finding, so a check such as --fail-on must not pass
    // when there is one. This is a sentence on the first gap, or NULL.
    const char *gap;
    uint64_t lost_compilations;    // the agent could not write them
    uint64_t detail_from_ns;       // the latest of any process
    uint64_t dropped_compilations; // their rows are gone, but checkpoints count them
    uint64_t dropped_processes;
    uint64_t end_ns;
    uint64_t features; // of any process
    bool read_anything;
    bool out_of_memory;
    struct arena arena;
};

void survey_free(struct survey *survey);

// Adds a summary for the process. Returns NULL when memory runs out.
struct process_summary *survey_begin_process(struct survey *survey,
                                             const struct recorded_process *process);
// Returns NULL if the pass did not read the process.
const struct process_summary *survey_find(const struct survey *survey,
                                          const struct recorded_process *process);
// Updates the summary from a record of its process. A notice from the agent becomes a warning.
void survey_note(struct survey *survey, struct process_summary *summary,
                 const struct record *record);
// Notes a checkpoint, which stands in for dropped rows; `missed` is their sum. This sets the gap if
// the selection covers only a part of those rows. Call it before the summary's `end_ns` is moved up
// to the checkpoint's time.
void survey_note_checkpoint(struct survey *survey, struct process_summary *summary,
                            const struct selection *selection,
                            const struct record_checkpoint *checkpoint,
                            const struct running_totals *missed);

// Adds a warning, unless it is the same as the last one.
__attribute__((format(printf, 2, 3))) void survey_warn(struct survey *survey, const char *format,
                                                       ...);

// Sets `gap`, unless there is one already.
__attribute__((format(printf, 2, 3))) void survey_set_gap(struct survey *survey, const char *format,
                                                          ...);

// Fails, with a message that says why, if the pass found nothing to read.
bool survey_check(const struct survey *survey, const struct recording *recording,
                  const struct selection *selection, struct error *error);
