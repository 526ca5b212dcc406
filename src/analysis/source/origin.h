// Where generated code came from, in terms of the program's source: a frame, a stack of frames, and
// the origin that a stack is reduced to. docs/sites.md defines sites and generators.
//
// These are plain values. Their spans are borrowed, usually from the `struct sites` that made them,
// and hold text from the recorded program that is not yet escaped.
#pragma once

#include "analysis/source/generators.h"
#include "base/buffer.h"

struct source_frame {
    struct span method; // named as in the source: a lambda is named after the method that holds it
    struct span module;
    struct span file; // empty if unknown
    uint64_t line;    // 0 if unknown
    uint32_t il_offset;
    bool is_mine; // the module is the application's own code, and not a library
};

struct source_stack {
    const struct source_frame *frames; // innermost first
    size_t count;
    bool truncated; // the outermost frames are missing
};

// The line to blame for a piece of generated code, and the library or technique that wrote it.
struct origin {
    struct source_frame site;
    uint64_t site_key; // the same for one source line, in every stack, tier and process
    enum generator generator;
    struct span generator_name;
};

// Returns the name of the frame's file without its folders.
struct span source_frame_file_name(const struct source_frame *frame);
// Appends text such as "Cart.cs:22", or nothing if the line is unknown.
void source_frame_append_line(const struct source_frame *frame, struct buffer *out);
