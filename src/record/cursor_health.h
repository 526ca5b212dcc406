// What a cursor finds wrong with a process's records, and what the files beside them add to that.
#pragma once

#include "record/owner.h"
#include "record/scanner.h"

// How complete the records read so far are.
struct cursor_health {
    uint64_t records;
    uint64_t missing_segments; // that no checkpoint has made up for
    uint64_t torn_segments;
    struct strays strays;
    struct scan_faults faults;
    struct record_loss loss; // the largest figures of the records and the status file
    bool has_vanished;       // the folder is gone, as when the size cap drops the process
    bool ends_torn;     // the last of the torn segments is the newest, which may still be growing
    bool is_sealed;     // a command saw the process end, and noted how far its files went
    bool is_cut;        // a segment is shorter than its seal or the next checkpoint shows
    bool has_hole;      // a segment is gone that the size cap cannot have dropped
    bool out_of_memory; // reading stopped for it
};

void cursor_health_note_loss(struct cursor_health *health, const struct record_loss *seen);
void cursor_health_read_status(struct cursor_health *health, const char *folder);
// Returns the number of the last segment that the seal lists, or 0.
uint64_t cursor_health_read_seal(struct cursor_health *health, const char *folder,
                                 struct process_id owner);
