// Describes the frames of one process's stacks in terms of its source code: each method's name, its
// role in the choice of a site, and its file and line.
//
// Methods are cached, and last until source_frames_free.
#pragma once

#include "analysis/common/selection.h"
#include "analysis/source/gap_paths.h"
#include "analysis/source/origin.h"
#include "analysis/source/sources.h"
#include "base/arena.h"
#include "base/map.h"
#include "record/cursor.h"
#include "record/frames.h"

struct source_method {
    // This and `image` are NULL if their records were lost, or it left no frame.
    const struct record_function *function;
    const struct record_image *image;
    struct span name;
    uint64_t key; // shared by every instantiation, and every copy of the assembly
    struct frame_role role;
};

// Set `selection` and `sources`, which are borrowed, and zero the rest.
struct source_frames {
    const struct selection *selection;
    struct sources *sources;
    struct map methods;        // by function
    struct map hidden_methods; // by key
    struct arena arena;
};

void source_frames_free(struct source_frames *frames);

// Returns the `key` of the method that has this token.
uint64_t source_method_key(struct span module, uint64_t token);
bool source_frames_is_mine(struct source_frames *frames, struct span module, bool is_entry);

// `cursor` must have read the stack that names the function, and must outlive `frames`. Returns
// NULL when memory runs out.
const struct source_method *source_frames_method(struct source_frames *frames,
                                                 const struct cursor *cursor, uint64_t function);
// Likewise for a method that left no frame. Its texts must outlive `frames`.
const struct source_method *source_frames_hidden_method(struct source_frames *frames,
                                                        const struct hidden_frame *hidden);
// Adds the file and the line, for which it may read the method's PDB.
struct source_frame source_frames_locate(struct source_frames *frames,
                                         const struct source_method *method, uint32_t il_offset);
