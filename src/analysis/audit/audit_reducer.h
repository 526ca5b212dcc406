// The reducer that turns records into an audit's facts.
//
// A reader borrows its audit and its survey. The audit copies what it keeps of a record.
#pragma once

#include "analysis/audit/audit.h"

// The reducer's state, for one process at a time. Set `audit`, and in a pass also `survey`, and
// zero the rest. Free it when done.
struct audit_reader {
    struct audit *audit;
    // The survey of the pass, or NULL. With it, the gaps of each process are noted when the process
    // ends.
    const struct survey *survey;
    struct map groups; // by stack
};

// The records must be read with CURSOR_KEEP_BODIES.
struct reducer audit_reducer(struct audit_reader *reader);
void audit_reader_free(struct audit_reader *reader);

enum {
    SHA256_TEXT_SIZE = 65
};

// Writes the image's SHA-256 into `text` in hexadecimal, and returns it. It is empty if unknown.
struct span audit_image_hash(const struct record_image *image, char text[SHA256_TEXT_SIZE]);
