// Gathers everything that a recording holds about the one compilation that `show` prints.
#pragma once

#include "cli/show/show_search.h"
#include "view/methods/listing.h"

// A record whose spans point into its own copy of the bytes.
struct kept_record {
    struct record record;
    struct buffer bytes;
};

// It owns all that it points to, except the match's process.
struct subject {
    struct method_row row;
    struct listing listing;
    uint16_t runtime_major;
    uint64_t collections; // the full ones that began and ended in the method's lifetime

    // The rest is what the reading of the process has found.
    struct cursor *cursor;
    struct sites *sites;
    struct kept_record compilation, body;
    const struct record_compilation *compiled; // NULL until it is found
    bool has_body;
    bool is_freed;
    uint64_t freed_ns;
};

// Reads the match's process from its start. The subject must not move, and must be closed even
// after a failure.
bool subject_open(struct subject *subject, const struct match *match,
                  const struct selection *selection, struct error *error);
void subject_close(struct subject *subject);
