// Says how complete the records that a cursor has read are, from the records themselves and from
// the status and seal files beside them. The struct is plain data, and is copied freely.
#pragma once

#include "record/owner.h"
#include "record/scanner.h"

struct cursor_health {
    uint64_t records;
    uint64_t missing_segments; // not counting those that a checkpoint has made up for
    // A torn segment stops in the middle of a record or of its header.
    uint64_t torn_segments;
    struct strays strays;
    struct scan_faults faults;
    struct record_loss loss; // the largest figures of the records and the status file
    bool has_vanished;       // the folder is gone, as when the size cap drops the process
    bool ends_torn;          // the newest segment is torn, and may still be growing
    bool is_sealed;          // a command saw the process end, and noted how far its files went
    bool is_cut;             // a segment is shorter than its seal or the next checkpoint shows
    bool has_hole;           // a segment is gone that the size cap cannot have dropped
    bool has_unread_ring;    // its last records may be in a ring that could not be replayed
    bool out_of_memory;      // reading stopped because memory ran out
};

// These are for cursor.c.
void cursor_health_note_loss(struct cursor_health *health, const struct record_loss *seen);
void cursor_health_read_status(struct cursor_health *health, const char *folder);
// Returns the number of the last segment that the seal lists, or 0.
uint64_t cursor_health_read_seal(struct cursor_health *health, const char *folder,
                                 struct process_id owner);
