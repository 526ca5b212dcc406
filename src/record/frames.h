// Writes and reads the frames of a stack record. Any thread may call these functions.
#pragma once

#include "base/buffer.h"
#include "base/reader.h"

#define IL_OFFSET_UNKNOWN UINT32_MAX

// The agent writes no more frames than this for one stack, and readers take no more.
enum {
    STACK_MOST_FRAMES = 256
};

struct stack_frame {
    uint64_t function;
    uint32_t il_offset;
    // The frame ran a later tier of its method. Inlining and tail calls may then have removed its
    // callees from the stack, and the offset is less exact.
    bool recompiled;
};

static inline void stack_frame_append(struct buffer *frames, struct stack_frame frame)
{
    buffer_append_varint(frames, frame.function);
    buffer_append_varint(frames, (uint64_t)(uint32_t)(frame.il_offset + 1) << 1 | frame.recompiled);
}

static inline bool stack_frame_next(struct reader *frames, struct stack_frame *frame)
{
    frame->function = reader_varint(frames);
    uint64_t position = reader_varint(frames);
    frame->il_offset = (uint32_t)(position >> 1) - 1;
    frame->recompiled = position & 1;
    return !frames->failed;
}
