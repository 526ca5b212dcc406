// Reads the records of one segment file, and steps over damage.
//
// It uses read(), because a mapped file that is cut short raises SIGBUS.
#pragma once

#include "record/records.h"

// What stood in the way of reading.
struct scan_faults {
    uint64_t damaged_bytes;
    uint64_t unknown_records; // sound, but of a later version's types
    uint64_t newer_version;   // the format of a segment that was skipped for it, or 0
    int error;                // the latest errno of a file that could not be read, or 0
};

// Zeroed memory is a scanner without a file. The memory is reused from file to file.
struct scanner {
    struct buffer window;
    size_t offset;     // in the window, of the first byte not yet consumed
    uint64_t position; // the same, in the file
    int file;
    bool is_open;
    bool past_header;
    int64_t allowance;    // bytes that may yet be checksummed in vain
    record_mask unwanted; // RECORDS_OF the types that it steps over
    struct scan_faults faults;
};

// Takes the descriptor.
void scanner_start(struct scanner *scanner, int file);
void scanner_stop(struct scanner *scanner);
void scanner_free(struct scanner *scanner);

// False at the present end of the file; a later call reads what was appended since. The record's
// spans last until the next call.
bool scanner_next(struct scanner *scanner, struct record *record);
// Goes on from a later position, up to which someone else has read.
void scanner_skip_to(struct scanner *scanner, uint64_t position);

// At the end of the file: whether it stops in the middle of its header or of a record.
bool scanner_is_torn(const struct scanner *scanner);
