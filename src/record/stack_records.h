// The records that define stacks, their functions and their source lines.
// Include "record/records.h", which has the conventions for all records.
#pragma once

#include "base/codec.h"

enum function_flag {
    FUNCTION_DESCRIBED = 1 << 0,        // the fields from `flags` on were written
    FUNCTION_PRECOMPILED = 1 << 1,      // the frame ran ReadyToRun code
    FUNCTION_CALLS_INDIRECTLY = 1 << 2, // its call was to a virtual method or a delegate
    FUNCTION_LISTS_INLINEES = 1 << 3, // the JIT was seen at work, so MENTION_OFFERED can be trusted
    FUNCTION_TAKES_OBJECTS = 1 << 4,  // a dynamic method whose last parameter is an object[]
};

// A method that appears in stacks, and what the agent saw of the call that it was making. So one
// method can have several of these.
struct record_function {
    uint64_t id;
    uint64_t image;
    uint64_t token; // 0 for a method without metadata
    struct span name;
    uint64_t flags;
    // The IL that the runtime maps the call to. The size is 0 if that is unknown, or reaches to the
    // method's end.
    uint64_t statement_offset;
    uint64_t statement_bytes;
    struct span mentions; // of that statement's code, in the order of addresses; see mentions.h
};

static inline void record_function_fields(struct codec *c, struct record_function *r)
{
    codec_number(c, &r->id);
    codec_number(c, &r->image);
    codec_number(c, &r->token);
    codec_bytes(c, &r->name);
    codec_number(c, &r->flags);
    codec_number(c, &r->statement_offset);
    codec_number(c, &r->statement_bytes);
    codec_bytes(c, &r->mentions);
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

// The ways in which a frame may have reached the next one inward, through methods that left no
// frame. The CLI adds these to SOURCES_FILE too, since finding them takes the program's assemblies.
struct record_gap {
    uint64_t function;
    uint64_t callee;
    struct span paths; // see analysis/source/gap_paths.h; empty if no way was found
};

static inline void record_gap_fields(struct codec *c, struct record_gap *r)
{
    codec_number(c, &r->function);
    codec_number(c, &r->callee);
    codec_bytes(c, &r->paths);
}

// Samples of processor time. These are only in a process's CPU_FILE; see sample_file.h.
struct record_samples {
    uint64_t interval_ns; // the time that each stands for
    uint64_t lost;        // how many the kernel had no room for
    uint64_t first_frame; // how many frames the records before it define
    struct span libraries, frames, samples;
};

static inline void record_samples_fields(struct codec *c, struct record_samples *r)
{
    codec_number(c, &r->interval_ns);
    codec_number(c, &r->lost);
    codec_number(c, &r->first_frame);
    codec_bytes(c, &r->libraries);
    codec_bytes(c, &r->frames);
    codec_bytes(c, &r->samples);
}
