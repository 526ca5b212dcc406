// Where generated code came from, in terms of the program's source: a frame, a stack of frames, and
// the origin that a stack is reduced to. docs/sites.md defines sites and generators.
//
// These are plain values. Their spans are borrowed, usually from the `struct sites` that made them,
// and hold text from the recorded program that is not yet escaped.
#pragma once

#include "analysis/source/generators.h"
#include "base/arena.h"
#include "base/buffer.h"
#include "base/reader.h"

struct source_frame {
    struct span method; // named as in the source: a lambda is named after the method that holds it
    struct span module;
    struct span file; // empty if unknown
    uint64_t line;    // 0 if unknown
    uint32_t il_offset;
    enum generator generator; // that the method is part of
    bool is_generated;        // a dynamic method, or a method of an emitted assembly
    bool is_mine;             // the module is the application's own code, and not a library
    // The runtime's walk did not show this frame or this line, which was worked out from the IL.
    bool is_inferred;
    // The other places that fit as well as this one, for source_frame_next_alternative; or empty.
    struct span alternatives;
};

struct source_stack {
    const struct source_frame *frames; // innermost first
    size_t count;
    bool truncated; // the outermost frames are missing
};

enum {
    ORIGIN_MOST_CALLERS = 4
};

// The line to blame for a piece of generated code, and the library or technique that wrote it.
struct origin {
    struct source_frame site;
    uint64_t site_key; // the same for one source line, in every stack, tier and process
    enum generator generator;
    struct span generator_name;
    struct span call; // the library's method that the site called; empty if it called none
    // The frames of the application's own code outside the site, as far as they are sure. They
    // last only as long as the `struct sites`.
    const struct source_frame *callers;
    size_t caller_count;
};

// The same for one source line, in every stack, tier and process.
uint64_t source_frame_key(const struct source_frame *frame);
// Copies the frame's texts into the arena. False when memory runs out.
bool source_frame_keep(struct source_frame *frame, struct arena *arena);

void source_frame_append_alternative(struct buffer *alternatives, const struct source_frame *frame);
// Gives only the method, the file and the line.
bool source_frame_next_alternative(struct reader *alternatives, struct source_frame *frame);

// Returns the name of the frame's file without its folders.
struct span source_frame_file_name(const struct source_frame *frame);
// Appends text such as "Cart.cs:22", or nothing if the line is unknown.
void source_frame_append_line(const struct source_frame *frame, struct buffer *out);
// Appends " (inferred)" or text such as " (inferred; or Cart.cs:23)", or nothing for a sure frame.
void source_frame_append_doubt(const struct source_frame *frame, struct buffer *out);
