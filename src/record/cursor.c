#include "record/cursor.h"

#include "base/map.h"
#include "base/reader.h"
#include "record/readahead.h"
#include "record/ring_recovery.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LEAST_READAHEAD = 4 << 20, // fewer bytes do not repay a thread and its memory
    READAHEAD_RETRY = 1 << 20
};

// The maps hold copies made by copy_record.
struct cursor {
    char *folder;
    struct process_id owner;
    bool has_owner;
    enum cursor_bodies keep;
    struct scanner scanner;
    uint64_t segment;       // the number of the segment being read
    struct buffer listing;  // the numbers of later segments
    struct reader upcoming; // the numbers in `listing` that were not yet begun
    struct map images;
    struct map functions;
    struct map stacks;
    struct map bodies; // of this segment alone
    struct map unfinished;
    struct map unfinished_bodies;
    bool is_read_once; // the caller will not come back for more
    bool ended;
    const struct map_slot *last_unfinished;
    struct cursor_health health;
    struct running_totals totals;
    struct running_totals missed;
    uint64_t damage_at_checkpoint; // torn segments plus damaged bytes, at the latest checkpoint
    bool has_skipped;              // a segment could not be opened
    bool lacks_records;            // a checkpoint counted more than was read, for no known reason
    uint64_t sealed_segment;       // the last segment that the seal lists, or 0
    uint64_t earlier_bytes;        // of the segments before this one
    uint64_t segments_not_found;   // listed in the seal, but missing at the end
    bool may_read_ahead;
    bool is_reading_ahead;
    struct readahead *ahead;
    uint64_t tried_ahead_at; // a position in this segment, or 0
};

struct cursor *cursor_open(const char *process_folder, enum cursor_bodies bodies)
{
    struct cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor)
        return NULL;
    cursor->keep = bodies;
    cursor->folder = strdup(process_folder);
    if (cursor->folder)
        return cursor;
    free(cursor);
    return NULL;
}

void cursor_close(struct cursor *cursor)
{
    if (!cursor)
        return;
    if (cursor->is_reading_ahead)
        (void)readahead_stop(cursor->ahead);
    readahead_free(cursor->ahead);
    scanner_free(&cursor->scanner);
    buffer_free(&cursor->listing);
    map_free_with_values(&cursor->images);
    map_free_with_values(&cursor->functions);
    map_free_with_values(&cursor->stacks);
    map_free_with_values(&cursor->bodies);
    map_free_with_values(&cursor->unfinished);
    map_free_with_values(&cursor->unfinished_bodies);
    free(cursor->folder);
    free(cursor);
}

void cursor_ignore(struct cursor *cursor, record_mask types)
{
    cursor->scanner.unwanted = types;
}

void cursor_hurry(struct cursor *cursor)
{
    cursor->may_read_ahead = true;
}

// The copy is one allocation: the record, followed by the encoded bytes that its spans point into.
static struct record *copy_record(const struct record *record)
{
    uint8_t storage[512];
    struct buffer encoded = buffer_in(storage, sizeof storage);
    record_encode(record, &encoded);
    struct record *copy = encoded.failed ? NULL : malloc(sizeof *copy + encoded.size);
    if (copy) {
        size_t size = 0;
        memcpy(copy + 1, encoded.data, encoded.size);
        (void)record_decode((struct span){(const uint8_t *)(copy + 1), encoded.size}, copy, &size);
    }
    buffer_free(&encoded);
    return copy;
}

// A later record for the same key is ignored, so that pointers to the first stay valid.
static void keep(struct cursor *cursor, struct map *map, uint64_t key, const struct record *record)
{
    if (!key || map_find(map, key))
        return;
    struct record *copy = copy_record(record);
    if (!copy || !map_put(map, key, copy)) {
        free(copy);
        cursor->health.out_of_memory = true;
    }
}

// Returns false if the compilation is unfinished, and so is held back.
static bool apply_compilation(struct cursor *cursor, const struct record *record)
{
    const struct record_compilation *compilation = &record->compilation;
    if (cursor->unfinished.count)
        free(map_remove(&cursor->unfinished, compilation->id));
    if (compilation->status != STATUS_UNFINISHED)
        return true;
    keep(cursor, &cursor->unfinished, compilation->id, record);
    const struct record *body = map_get(&cursor->bodies, compilation->body);
    if (body)
        keep(cursor, &cursor->unfinished_bodies, compilation->body, body);
    return false;
}

// Replaces the unfinished compilations with the checkpoint's list. Any that finished in records
// that were not read are already in the checkpoint's totals.
static void renew_unfinished(struct cursor *cursor, struct span records)
{
    map_free_with_values(&cursor->unfinished);
    for (struct record record; record_take(&records, &record);)
        if (record.type == RECORD_COMPILATION && record.compilation.status == STATUS_UNFINISHED)
            keep(cursor, &cursor->unfinished, record.compilation.id, &record);
}

static bool counts_more(const struct running_totals *a, const struct running_totals *b)
{
    return running_totals_compilations(a) > running_totals_compilations(b) ||
           a->freed_bytes[KIND_DYNAMIC] > b->freed_bytes[KIND_DYNAMIC] ||
           a->module_loads > b->module_loads || a->module_unloads > b->module_unloads;
}

// Returns false if every earlier record was read, so that the checkpoint tells nothing new.
static bool apply_checkpoint(struct cursor *cursor, const struct record_checkpoint *checkpoint)
{
    uint64_t damage = cursor->health.torn_segments + cursor->scanner.faults.damaged_bytes;
    struct running_totals totals = {0};
    running_totals_fields(&(struct codec){.in = reader_of(checkpoint->totals)}, &totals);
    if (!cursor->health.missing_segments && !cursor->has_skipped &&
        damage == cursor->damage_at_checkpoint) {
        cursor->lacks_records |= counts_more(&totals, &cursor->totals);
        return false;
    }
    cursor->missed = running_totals_less(&totals, &cursor->totals);
    cursor->totals = totals;
    cursor->health.missing_segments = 0;
    cursor->has_skipped = false;
    cursor->damage_at_checkpoint = damage;
    renew_unfinished(cursor, checkpoint->unfinished);
    return true;
}

// Updates the cursor's own state. Returns false if the record is not to be given to the caller.
static bool apply(struct cursor *cursor, const struct record *record)
{
    cursor->health.records++;
    running_totals_apply(&cursor->totals, record);
    switch (record->type) {
    case RECORD_CHECKPOINT:
        return apply_checkpoint(cursor, &record->checkpoint);
    case RECORD_COMPILATION:
        return apply_compilation(cursor, record);
    case RECORD_IMAGE:
        keep(cursor, &cursor->images, record->image.id, record);
        break;
    case RECORD_FUNCTION:
        keep(cursor, &cursor->functions, record->function.id, record);
        break;
    case RECORD_STACK:
        keep(cursor, &cursor->stacks, record->stack.id, record);
        break;
    case RECORD_BODY:
        if (cursor->keep == CURSOR_KEEP_BODIES)
            keep(cursor, &cursor->bodies, record->body.hash, record);
        break;
    case RECORD_LOSS:
        cursor_health_note_loss(&cursor->health, &record->loss);
        break;
    default:
        break;
    }
    return true;
}

// An empty file does not yet say which process it belongs to, and may be a stray copy that is just
// arriving. So an empty last segment is left for the next listing.
static void put_off_empty_segment(struct cursor *cursor)
{
    size_t count = cursor->listing.size / sizeof(uint64_t);
    const uint64_t *numbers = (const uint64_t *)cursor->listing.data;
    uint64_t size = 0;
    if (count && folder_measure_segment(cursor->folder, numbers[count - 1], &size) && !size)
        buffer_truncate(&cursor->listing, (count - 1) * sizeof *numbers);
}

static bool list_later_segments(struct cursor *cursor)
{
    if (!cursor->has_owner)
        cursor->has_owner = owner_find(cursor->folder, &cursor->owner);
    // The seal is read first, so that it names no segment that was begun after the listing.
    cursor->sealed_segment =
        cursor_health_read_seal(&cursor->health, cursor->folder, cursor->owner);
    struct strays strays = {0};
    int error = cursor->has_owner
                    ? owner_list_segments(cursor->folder, cursor->owner, cursor->segment,
                                          &cursor->listing, &strays)
                    : folder_list_segments(cursor->folder, cursor->segment, &cursor->listing);
    if (strays.count > cursor->health.strays.count)
        cursor->health.strays = strays;
    if (!cursor->is_read_once)
        put_off_empty_segment(cursor);
    cursor->health.has_vanished = error == ENOENT;
    if (error && error != ENOENT)
        cursor->scanner.faults.error = error;
    cursor->upcoming = reader_of(buffer_span(&cursor->listing));
    return reader_left(&cursor->upcoming) > 0;
}

// The size cap drops the oldest segment first. So if the segment before a gap still exists, the
// size cap did not cause that gap.
static bool segment_still_exists(const struct scanner *scanner)
{
    struct stat status;
    return scanner->is_open && fstat(scanner->file, &status) == 0 && status.st_nlink > 0;
}

static void begin_next_segment(struct cursor *cursor)
{
    uint64_t number = reader_u64(&cursor->upcoming);
    cursor->health.torn_segments += scanner_is_torn(&cursor->scanner);
    cursor->health.missing_segments += number - cursor->segment - 1;
    if (number > cursor->segment + 1 && segment_still_exists(&cursor->scanner))
        cursor->health.has_hole = true;
    cursor->segment = number;
    cursor->earlier_bytes = cursor_bytes_read(cursor);
    scanner_stop(&cursor->scanner);
    cursor->tried_ahead_at = 0;
    map_free_with_values(&cursor->bodies);

    int file = folder_open_segment(cursor->folder, number);
    cursor->has_skipped |= file < 0;
    if (file >= 0)
        scanner_start(&cursor->scanner, file);
    else if (errno == ENOENT || errno == EINVAL)
        cursor->health.missing_segments++;
    else
        cursor->scanner.faults.error = errno;
}

static void try_reading_ahead(struct cursor *cursor)
{
    const struct scanner *scanner = &cursor->scanner;
    cursor->tried_ahead_at = scanner->position;
    struct stat status;
    if (fstat(scanner->file, &status) != 0 ||
        (uint64_t)status.st_size < scanner->position + LEAST_READAHEAD)
        return;
    if (!cursor->ahead)
        cursor->ahead = readahead_new();
    cursor->is_reading_ahead =
        cursor->ahead &&
        readahead_start(cursor->ahead, scanner->file, scanner->position, scanner->unwanted);
}

static bool next_in_segment(struct cursor *cursor, struct record *record)
{
    struct scanner *scanner = &cursor->scanner;
    if (cursor->is_reading_ahead) {
        if (readahead_next(cursor->ahead, record))
            return true;
        cursor->is_reading_ahead = false;
        cursor->tried_ahead_at = readahead_stop(cursor->ahead);
        scanner_skip_to(scanner, cursor->tried_ahead_at);
    }
    if (!scanner_next(scanner, record))
        return false;
    if (cursor->may_read_ahead &&
        (!cursor->tried_ahead_at || scanner->position >= cursor->tried_ahead_at + READAHEAD_RETRY))
        try_reading_ahead(cursor);
    return true;
}

// The process may have died since the recording was opened. True if that may have added records.
static bool replay_ring(struct cursor *cursor)
{
    enum ring_state state = ring_recover(cursor->folder, 0);
    cursor->health.has_unread_ring = state == RING_LOST;
    bool may_have_grown = state == RING_REPLAYED || state == RING_LOST;
    // A replay replaces a record that was cut short, so its bytes must be read anew.
    if (may_have_grown && scanner_is_torn(&cursor->scanner))
        scanner_skip_to(&cursor->scanner, cursor->scanner.position);
    return may_have_grown;
}

bool cursor_poll(struct cursor *cursor, struct record *record)
{
    // The cursor leaves a segment only when it meets that segment's end after a later one was
    // listed. Until then, the writer may still have been adding to it.
    for (bool has_replayed = false; !cursor->health.out_of_memory;) {
        if (next_in_segment(cursor, record)) {
            if (apply(cursor, record))
                return true;
        } else if (reader_left(&cursor->upcoming)) {
            begin_next_segment(cursor);
        } else if (!list_later_segments(cursor)) {
            has_replayed = !has_replayed && replay_ring(cursor);
            if (has_replayed)
                continue;
            cursor_health_read_status(&cursor->health, cursor->folder);
            cursor->segments_not_found = cursor->sealed_segment > cursor->segment
                                             ? cursor->sealed_segment - cursor->segment
                                             : 0;
            break;
        }
    }
    return false;
}

bool cursor_next(struct cursor *cursor, struct record *record)
{
    cursor->is_read_once = true;
    if (!cursor->ended && cursor_poll(cursor, record))
        return true;
    cursor->ended = true;
    const struct map_slot *slot = map_next(&cursor->unfinished, cursor->last_unfinished);
    if (!slot)
        return false;
    cursor->last_unfinished = slot;
    *record = *(const struct record *)slot->pointer;
    return true;
}

const struct running_totals *cursor_missed(const struct cursor *cursor)
{
    return &cursor->missed;
}

uint64_t cursor_bytes_read(const struct cursor *cursor)
{
    off_t position = cursor->scanner.is_open ? lseek(cursor->scanner.file, 0, SEEK_CUR) : 0;
    return cursor->earlier_bytes + (position > 0 ? (uint64_t)position : 0);
}

struct cursor_health cursor_health(const struct cursor *cursor)
{
    struct cursor_health health = cursor->health;
    health.faults = cursor->scanner.faults;
    health.ends_torn = scanner_is_torn(&cursor->scanner);
    health.torn_segments += health.ends_torn;
    health.missing_segments += cursor->segments_not_found;
    // A checkpoint also counts the records that the agent failed to write, so missing records prove
    // a cut only if no loss was reported.
    health.is_cut |=
        cursor->lacks_records && !health.loss.compilations && !health.loss.other_records;
    return health;
}

const struct record_image *cursor_image(const struct cursor *cursor, uint64_t id)
{
    const struct record *record = map_get(&cursor->images, id);
    return record ? &record->image : NULL;
}

size_t cursor_image_count(const struct cursor *cursor)
{
    return cursor->images.count;
}

const struct record_image *cursor_next_image(const struct cursor *cursor,
                                             const struct map_slot **slot)
{
    *slot = map_next(&cursor->images, *slot);
    return *slot ? &((const struct record *)(*slot)->pointer)->image : NULL;
}

const struct record_function *cursor_function(const struct cursor *cursor, uint64_t id)
{
    const struct record *record = map_get(&cursor->functions, id);
    return record ? &record->function : NULL;
}

const struct record_stack *cursor_stack(const struct cursor *cursor, uint64_t id)
{
    const struct record *record = map_get(&cursor->stacks, id);
    return record ? &record->stack : NULL;
}

const struct record_body *cursor_body(const struct cursor *cursor, uint64_t hash)
{
    const struct record *record =
        map_get(cursor->ended ? &cursor->unfinished_bodies : &cursor->bodies, hash);
    return record ? &record->body : NULL;
}
