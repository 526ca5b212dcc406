// Streams the records of one process across its segments, also while they are being written.
#pragma once

#include "record/cursor_health.h"
#include "record/running_totals.h"

struct cursor;

enum cursor_bodies {
    CURSOR_SKIP_BODIES,
    CURSOR_KEEP_BODIES
};

// NULL when memory runs out.
struct cursor *cursor_open(const char *process_folder, enum cursor_bodies bodies);
void cursor_close(struct cursor *cursor);
// From now on, it steps over these types, a union of RECORDS_OF. Without compilations and frees,
// cursor_missed and the health's `is_cut` mean nothing.
void cursor_ignore(struct cursor *cursor, record_mask types);
// Lets it use a second thread on large segments. For a caller that reads on without pausing.
void cursor_hurry(struct cursor *cursor);

// The next record that has been written, but never an unfinished compilation, which a later record
// may yet replace. False at the present end; call it again to follow a growing recording. The
// record's spans last until the next call.
bool cursor_poll(struct cursor *cursor, struct record *record);
// Reads to the present end, and then yields the compilations that are still unfinished.
bool cursor_next(struct cursor *cursor, struct record *record);

// A checkpoint is yielded only if something before it was not read. This is what it adds to the
// totals of the records and checkpoints that were yielded before it.
const struct running_totals *cursor_missed(const struct cursor *cursor);

struct cursor_health cursor_health(const struct cursor *cursor);
uint64_t cursor_bytes_read(const struct cursor *cursor);

// Definitions last until the cursor is closed. NULL for id 0, or if the definition was lost.
const struct record_image *cursor_image(const struct cursor *cursor, uint64_t id);
const struct record_function *cursor_function(const struct cursor *cursor, uint64_t id);
const struct record_stack *cursor_stack(const struct cursor *cursor, uint64_t id);
// The body of the compilation just yielded, given CURSOR_KEEP_BODIES; it lasts as long as that.
const struct record_body *cursor_body(const struct cursor *cursor, uint64_t hash);
