// A recording, written in a form that survives mutation: it has no lengths and no checksums, which
// are filled in as it is unfolded. Every byte stands for itself, but for OUTLINE_ESCAPE and the
// mark after it. tests/fuzz/outline.py writes this form.
#pragma once

#include "base/span.h"

enum outline_mark {
    OUTLINE_ESCAPE = 0xF7,   // twice, it stands for itself
    OUTLINE_RECORD = '{',    // the type and the payload follow
    OUTLINE_COUNTED = '(',   // bytes that get a varint length
    OUTLINE_CLOSE = ')',     // of either
    OUTLINE_SEGMENT = 'S',   // these five begin a file, and close all that is open
    OUTLINE_AFTER_GAP = 'G', // a segment whose predecessor is missing
    OUTLINE_SOURCES = 'L',
    OUTLINE_STATUS = 'T',
    OUTLINE_DROPPED = 'D',
    OUTLINE_PROCESS = 'P', // later files belong to another process
};

// Replaces the recording that the last call made, and returns its path. The program's own files,
// which a recording names, cannot be opened from then on.
const char *outline_unfold(struct span outline);
