// Streams the records of one process across its segments, also while they are being written.
//
// A cursor belongs to one thread at a time. It owns the records and definitions that it hands out,
// and each function says how long they stay valid.
#pragma once

#include "base/map.h"
#include "record/cursor_health.h"
#include "record/running_totals.h"

struct cursor;

enum cursor_bodies {
    CURSOR_SKIP_BODIES,
    CURSOR_KEEP_BODIES
};

// Copies the path. Returns NULL when memory runs out.
struct cursor *cursor_open(const char *process_folder, enum cursor_bodies bodies);
void cursor_close(struct cursor *cursor);
// Makes the cursor skip these types from now on. If compilations or frees are skipped,
// cursor_missed and the health's `is_cut` mean nothing.
void cursor_ignore(struct cursor *cursor, record_mask types);
// Lets the cursor decode large segments ahead on a second thread. This suits a caller that reads to
// the end without pausing.
void cursor_hurry(struct cursor *cursor);

// Gives the next record that has been written. It holds back unfinished compilations, because a
// later record may yet replace them. Returns false at the present end; call it again to follow a
// growing recording. The record's spans are valid until the next call.
bool cursor_poll(struct cursor *cursor, struct record *record);
// Like cursor_poll, for a caller that reads only once. After the present end, it gives the
// compilations that are still unfinished.
bool cursor_next(struct cursor *cursor, struct record *record);

// The cursor gives a checkpoint only if some earlier records could not be read. This returns what
// that checkpoint adds to the totals of all the records and checkpoints that were given before it.
const struct running_totals *cursor_missed(const struct cursor *cursor);

struct cursor_health cursor_health(const struct cursor *cursor);
uint64_t cursor_bytes_read(const struct cursor *cursor);

// These definitions are valid until the cursor is closed. Each function returns NULL for id 0, or
// if the definition was lost.
const struct record_image *cursor_image(const struct cursor *cursor, uint64_t id);
const struct record_function *cursor_function(const struct cursor *cursor, uint64_t id);
const struct record_stack *cursor_stack(const struct cursor *cursor, uint64_t id);
size_t cursor_image_count(const struct cursor *cursor);
// Iterates in no particular order over the images that have been read. Start with `*slot` NULL.
const struct record_image *cursor_next_image(const struct cursor *cursor,
                                             const struct map_slot **slot);
// The body of the compilation that was just given, and valid as long as that record. This needs
// CURSOR_KEEP_BODIES.
const struct record_body *cursor_body(const struct cursor *cursor, uint64_t hash);
