// The records of a recording, as docs/format.md specifies them: the table of their types, and the
// functions that encode and decode one. Each type's struct and codec are in a *_records.h.
//
// Every number is a uint64_t and is stored as a varint. Times are nanoseconds since the process's
// `started_unix_ns`. Ids start at 1 and are unique in their process; 0 means "none".
//
// A record owns nothing: its spans point into memory of whoever made or decoded it. The functions
// keep no state, so any thread may call them.
#pragma once

#include "base/buffer.h"
#include "record/code_records.h"
#include "record/memory_records.h"
#include "record/module_records.h"
#include "record/probe_records.h"
#include "record/process_records.h"
#include "record/stack_records.h"

// One row for each record type. The enum, the union in `struct record`, the encoder, the decoder,
// record_time and record_image_id are all made from these rows. The columns are:
//
//   type, number  The enum's constant, and the number that stands for the type on disk.
//   name          The member of `struct record`. Its type is `struct record_NAME`, and its codec is
//                 `record_NAME_fields`.
//   time          The FIELD that says when it happened. A type with NONE is a definition or a
//                 label, which a pass does not offer to reducers. AT_START counts as time 0.
//   image         The FIELD with the id of the image that the event is about, or NONE.
//   stack         The FIELD with the id of the stack that it is charged to, or NONE.
#define RECORD_TABLE(ROW)                                                                          \
    ROW(RECORD_PROCESS, 1, process, NONE, NONE, NONE)                                              \
    ROW(RECORD_IMAGE, 2, image, NONE, NONE, NONE)                                                  \
    ROW(RECORD_FUNCTION, 3, function, NONE, NONE, NONE)                                            \
    ROW(RECORD_STACK, 4, stack, NONE, NONE, NONE)                                                  \
    ROW(RECORD_BODY, 5, body, NONE, NONE, NONE)                                                    \
    ROW(RECORD_COMPILATION, 6, compilation, FIELD(compilation.start_ns), FIELD(compilation.image), \
        FIELD(compilation.creator))                                                                \
    ROW(RECORD_FREE, 7, free, FIELD(free.time_ns), NONE, NONE)                                     \
    ROW(RECORD_MODULE_LOAD, 8, module_load, FIELD(module_load.time_ns), FIELD(module_load.image),  \
        FIELD(module_load.creator))                                                                \
    ROW(RECORD_MODULE_UNLOAD, 9, module_unload, FIELD(module_unload.time_ns),                      \
        FIELD(module_unload.image), FIELD(module_unload.creator))                                  \
    ROW(RECORD_COLLECTION, 10, collection, FIELD(collection.time_ns), NONE, NONE)                  \
    ROW(RECORD_LOSS, 11, loss, FIELD(loss.time_ns), NONE, NONE)                                    \
    ROW(RECORD_END, 12, end, FIELD(end.time_ns), NONE, NONE)                                       \
    ROW(RECORD_NOTICE, 13, notice, FIELD(notice.time_ns), NONE, NONE)                              \
    ROW(RECORD_COLLECTED, 14, collected, FIELD(collected.time_ns), NONE, NONE)                     \
    ROW(RECORD_MEMORY, 15, memory, FIELD(memory.time_ns), NONE, NONE)                              \
    ROW(RECORD_LINE, 16, line, NONE, NONE, NONE)                                                   \
    ROW(RECORD_PROJECT, 17, project, NONE, NONE, NONE)                                             \
    ROW(RECORD_DROPPED, 18, dropped, NONE, NONE, NONE)                                             \
    ROW(RECORD_CHECKPOINT, 19, checkpoint, FIELD(checkpoint.time_ns), NONE, NONE)                  \
    ROW(RECORD_PROBE, 20, probe, FIELD(probe.time_ns), NONE, NONE)                                 \
    ROW(RECORD_PROBE_SET, 21, probe_set, FIELD(probe_set.time_ns), NONE, NONE)                     \
    ROW(RECORD_REJIT_ERROR, 22, rejit_error, FIELD(rejit_error.time_ns), NONE, NONE)               \
    ROW(RECORD_SLOW_CALL, 23, slow_call, FIELD(slow_call.time_ns), NONE, FIELD(slow_call.stack))   \
    ROW(RECORD_IMAGE_BYTES, 24, image_bytes, AT_START, FIELD(image_bytes.image), NONE)             \
    ROW(RECORD_NATIVE_TARGET, 25, native_target, FIELD(native_target.time_ns), NONE,               \
        FIELD(native_target.stack))                                                                \
    ROW(RECORD_GAP, 26, gap, NONE, NONE, NONE)                                                     \
    ROW(RECORD_EMITTED_TYPE, 27, emitted_type, FIELD(emitted_type.time_ns), NONE,                  \
        FIELD(emitted_type.creator))                                                               \
    ROW(RECORD_CONTEXT_UNLOAD, 28, context_unload, FIELD(context_unload.time_ns), NONE, NONE)      \
    ROW(RECORD_EARLIER_FREE, 29, earlier_free, FIELD(earlier_free.time_ns), NONE, NONE)            \
    ROW(RECORD_FINALIZER, 30, finalizer, FIELD(finalizer.time_ns), NONE, NONE)                     \
    ROW(RECORD_WALK, 31, walk, NONE, NONE, NONE)                                                   \
    ROW(RECORD_HOLDER, 32, holder, NONE, NONE, NONE)                                               \
    ROW(RECORD_CREATED_TYPE, 33, created_type, FIELD(created_type.time_ns), NONE,                  \
        FIELD(created_type.creator))                                                               \
    ROW(RECORD_READY, 34, ready, FIELD(ready.time_ns), NONE, NONE)                                 \
    ROW(RECORD_SAMPLES, 35, samples, NONE, NONE, NONE)                                             \
    ROW(RECORD_TREE, 36, tree, FIELD(tree.time_ns), NONE, NONE)

#define RECORD_CONSTANT(type, number, name, time, image, stack) type = (number),
enum record_type {
    RECORD_TABLE(RECORD_CONSTANT)
};
#undef RECORD_CONSTANT

#define RECORD_MEMBER(type, number, name, time, image, stack) struct record_##name name;
struct record {
    enum record_type type;
    union {
        RECORD_TABLE(RECORD_MEMBER)
    };
};
#undef RECORD_MEMBER

// A set of record types, made by joining RECORDS_OF with `|`.
typedef uint64_t record_mask;
#define RECORDS_OF(type) ((record_mask)1 << (type))

enum {
    RECORD_TYPE_LIMIT = 8 * sizeof(record_mask), // every known type's number is below this
    RECORD_MARKER = 0xA7,
    RECORD_MAX_PAYLOAD = 16 * 1024 * 1024
};

static inline bool record_is_among(const struct record *record, record_mask types)
{
    return (unsigned)record->type < RECORD_TYPE_LIMIT && (types & RECORDS_OF(record->type));
}

// The table's last three columns, as offsets into `struct record`. They are declared here so that a
// pass can read them without making a call for each record.
struct record_columns {
    uint16_t time;
    uint16_t image;
    uint16_t stack;
};

// No field lies at these offsets, which are inside the record's `type`.
enum {
    RECORD_NO_FIELD,
    RECORD_ZERO_FIELD
};

extern const struct record_columns record_columns[RECORD_TYPE_LIMIT];

static inline uint64_t record_number_at(const struct record *record, size_t offset)
{
    uint64_t number = 0;
    if (offset > RECORD_ZERO_FIELD)
        memcpy(&number, (const uint8_t *)record + offset, sizeof number);
    return number;
}

// Gives the time of the event, in the process's own clock. Returns false for a type that has no
// time, such as a definition. Here and in record_image_id, the type must be a known one.
static inline bool record_time(const struct record *record, uint64_t *time_ns)
{
    *time_ns = record_number_at(record, record_columns[record->type].time);
    return record_columns[record->type].time != RECORD_NO_FIELD;
}

// The id of the image that the event is about, or 0.
static inline uint64_t record_image_id(const struct record *record)
{
    return record_number_at(record, record_columns[record->type].image);
}

enum {
    RECORD_MOST_REFERENCES = 3
};

// The ids of the images and stacks that an event refers to. The rest are 0.
void record_references(const struct record *record, uint64_t ids[RECORD_MOST_REFERENCES]);

// Appends the record with its frame. Marks the buffer as failed if the payload is too large.
void record_encode(const struct record *record, struct buffer *out);

enum record_decoding {
    DECODED,
    DECODED_UNKNOWN_TYPE, // undamaged, but written by a later version: skip it
    DECODED_TOO_FEW_BYTES,
    DECODED_DAMAGED,
};

// Decodes the record at the start of `bytes`, into which its spans then point. `size` gets the
// length of an undamaged record. Every enumerated field of a decoded record is within its range.
enum record_decoding record_decode(struct span bytes, struct record *record, size_t *size);
// Like record_decode, but for a record of an `unwanted` type it only checks the frame and sets the
// type, which is faster.
enum record_decoding record_decode_unless(record_mask unwanted, struct span bytes,
                                          struct record *record, size_t *size);
// Decodes the first of a run of records, and removes it from the span. Returns false at the end,
// or at a record that cannot be read.
bool record_take(struct span *records, struct record *record);
