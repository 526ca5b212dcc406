// The records that define stacks, their functions and their source lines.
// Include "record/records.h", which has the conventions for all records.
#pragma once

#include "base/codec.h"

// A method that appears in stacks.
struct record_function {
    uint64_t id;
    uint64_t image;
    uint64_t token; // 0 for a method without metadata
    struct span name;
};

static inline void record_function_fields(struct codec *c, struct record_function *r)
{
    codec_number(c, &r->id);
    codec_number(c, &r->image);
    codec_number(c, &r->token);
    codec_bytes(c, &r->name);
}

struct record_stack {
    uint64_t id;
    uint64_t truncated; // 1 if outer frames were cut off
    struct span frames; // innermost first; see stack_frame_next
};

static inline void record_stack_fields(struct codec *c, struct record_stack *r)
{
    codec_number(c, &r->id);
    codec_number(c, &r->truncated);
    codec_bytes(c, &r->frames);
}

// The source line of a frame. The CLI adds these records to a process's SOURCES_FILE, so that the
// recording reads alike on another machine.
struct record_line {
    uint64_t function;
    uint64_t il_offset;
    uint64_t line;
    struct span file;
};

static inline void record_line_fields(struct codec *c, struct record_line *r)
{
    codec_number(c, &r->function);
    codec_number(c, &r->il_offset);
    codec_number(c, &r->line);
    codec_bytes(c, &r->file);
}
