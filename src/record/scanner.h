// Reads the records of one segment file, and skips over damage.
//
// It uses read(), because a mapped file that is cut short raises SIGBUS. A scanner owns its
// descriptor and the bytes that a record's spans point into. It is for one thread at a time.
#pragma once

#include "record/records.h"

// What stood in the way of reading.
struct scan_faults {
    uint64_t damaged_bytes;
    uint64_t unknown_records; // undamaged records of a later version's types
    uint64_t newer_version;   // the format version of a segment that was too new, or 0
    int error;                // the latest errno of a file that could not be read, or 0
};

// Zeroed memory is a scanner without a file. The memory is reused from file to file.
struct scanner {
    struct buffer window;
    size_t offset;     // in the window, of the first byte not yet consumed
    uint64_t position; // of that same byte, in the file
    int file;
    bool is_open;
    bool past_header;
    int64_t allowance;    // how many more bytes of false records may be checksummed
    record_mask unwanted; // the types to skip
    struct scan_faults faults;
};

// Takes over the descriptor, and closes any earlier one.
void scanner_start(struct scanner *scanner, int file);
void scanner_stop(struct scanner *scanner);
void scanner_free(struct scanner *scanner);

// Returns false at the present end of the file; a later call reads what was appended since. The
// record's spans are valid until the next call.
bool scanner_next(struct scanner *scanner, struct record *record);
// Goes on from a later position, after a readahead has read up to there.
void scanner_skip_to(struct scanner *scanner, uint64_t position);

// Whether the file stops in the middle of its header or of a record. Ask this once scanner_next has
// returned false.
bool scanner_is_torn(const struct scanner *scanner);
