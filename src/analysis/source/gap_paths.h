// Writes and reads the paths of a gap record. They hold names and lines, so they can be read
// without the program's files. Decoded spans point into the record. Any thread may call these.
#pragma once

#include "base/buffer.h"
#include "base/reader.h"

enum {
    GAP_MOST_PATHS = 16,
    GAP_MOST_FRAMES = 24,
};

// A method that left no frame, and the place of the call by which it led on.
struct hidden_frame {
    struct span module;
    struct span name; // as compiled
    uint32_t token;
    uint32_t il_offset;
    struct span file;
    uint64_t line;
};

enum gap_path_flag {
    PATH_IS_GUESS = 1 << 0,       // it needs a method that nothing in the machine code points to
    PATH_IS_BY_POSITION = 1 << 1, // it was chosen by the order of calls in optimised code
    PATH_IS_PARTIAL = 1 << 2,     // it only names a call of the outer frame, and reaches no further
};

struct gap_path {
    uint32_t outer_offset; // of the outer frame's call; IL_OFFSET_UNKNOWN in generated code
    uint64_t flags;
    uint64_t maker; // the key of the method that makes a delegate of the guess, or 0
    size_t count;
    struct hidden_frame frames[GAP_MOST_FRAMES]; // the innermost first
};

static inline void gap_path_append(struct buffer *out, const struct gap_path *path)
{
    buffer_append_varint(out, path->outer_offset);
    buffer_append_varint(out, path->flags);
    buffer_append_varint(out, path->maker);
    buffer_append_varint(out, path->count);
    for (const struct hidden_frame *frame = path->frames; frame < path->frames + path->count;
         frame++) {
        buffer_append_counted(out, frame->module);
        buffer_append_counted(out, frame->name);
        buffer_append_varint(out, frame->token);
        buffer_append_varint(out, frame->il_offset);
        buffer_append_counted(out, frame->file);
        buffer_append_varint(out, frame->line);
    }
}

static inline bool gap_path_next(struct reader *in, struct gap_path *path)
{
    path->outer_offset = (uint32_t)reader_varint(in);
    path->flags = reader_varint(in);
    path->maker = reader_varint(in);
    path->count = reader_varint(in);
    if (path->count > GAP_MOST_FRAMES)
        return false;
    for (struct hidden_frame *frame = path->frames; frame < path->frames + path->count; frame++) {
        frame->module = reader_counted(in);
        frame->name = reader_counted(in);
        frame->token = (uint32_t)reader_varint(in);
        frame->il_offset = (uint32_t)reader_varint(in);
        frame->file = reader_counted(in);
        frame->line = reader_varint(in);
    }
    return !in->failed;
}
