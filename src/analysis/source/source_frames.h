// Describes the frames of one process's stacks in terms of its source code.
#pragma once

#include "analysis/common/selection.h"
#include "analysis/source/origin.h"
#include "analysis/source/sources.h"
#include "base/arena.h"
#include "base/map.h"
#include "record/cursor.h"
#include "record/frames.h"

struct source_method {
    const struct record_function *function; // these two are NULL if they were lost
    const struct record_image *image;
    struct span name;
    uint64_t key; // shared by every instantiation, and every copy of the assembly
    struct frame_role role;
};

// The caller sets the first two, and owns what they point to.
struct source_frames {
    const struct selection *selection;
    struct sources *sources;
    struct map methods;
    struct arena arena;
};

void source_frames_free(struct source_frames *frames);

uint64_t source_method_key(const struct record_image *image, uint64_t token);

// `cursor` has read the stack that names the function, and outlasts `frames`. NULL when memory
// runs out.
const struct source_method *source_frames_method(struct source_frames *frames,
                                                 const struct cursor *cursor, uint64_t function);
// May read the method's PDB.
struct source_frame source_frames_locate(struct source_frames *frames,
                                         const struct source_method *method, uint32_t il_offset);
