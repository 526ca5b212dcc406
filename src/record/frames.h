// The frames of a stack record.
#pragma once

#include "base/buffer.h"
#include "base/reader.h"

#define IL_OFFSET_UNKNOWN UINT32_MAX

struct stack_frame {
    uint64_t function;
    uint32_t il_offset;
};

static inline void stack_frame_append(struct buffer *frames, struct stack_frame frame)
{
    buffer_append_varint(frames, frame.function);
    buffer_append_varint(frames, (uint32_t)(frame.il_offset + 1));
}

static inline bool stack_frame_next(struct reader *frames, struct stack_frame *frame)
{
    frame->function = reader_varint(frames);
    frame->il_offset = (uint32_t)reader_varint(frames) - 1;
    return !frames->failed;
}
