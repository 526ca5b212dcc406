// Turns records into an audit's facts.
#pragma once

#include "analysis/audit/audit.h"

// For one process at a time. Zero all but `audit`, and free it when done.
struct audit_reader {
    struct audit *audit;
    // In a pass, its survey: the gaps of each process are then noted at its end.
    const struct survey *survey;
    struct map groups; // by stack
};

// Needs CURSOR_KEEP_BODIES.
struct reducer audit_reducer(struct audit_reader *reader);
void audit_reader_free(struct audit_reader *reader);

enum {
    SHA256_TEXT_SIZE = 65
};

// The image's hash in hex, within `text`; empty if it is unknown.
struct span audit_image_hash(const struct record_image *image, char text[SHA256_TEXT_SIZE]);
