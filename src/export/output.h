// Where an export or a page goes: a file that appears only when it is whole, or a stream. An output
// borrows its path or name.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "os/atomic_file.h"

enum output_flag {
    OUTPUT_PRIVATE = 1 << 0,   // a new file is for its owner alone
    OUTPUT_APPENDING = 1 << 1, // a stream to the end of the file; a failed write is taken back
};

struct output {
    struct buffer pending;   // writers append to it, and call output_drain between rows
    const char *name;        // for messages
    struct atomic_file file; // a stream uses only its descriptor
    bool is_stream;
    bool is_appending;
    int failure; // the errno of the first failure, or 0
};

// A path that names a pipe or a device gives a stream.
bool output_open(struct output *output, const char *path, unsigned flags, struct error *error);
void output_open_stream(struct output *output, int descriptor, const char *name);

// These two are false once anything has failed. The writer should then stop, and leave the
// explanation to output_finish.
bool output_drain(struct output *output); // writes only if much is pending
bool output_flush(struct output *output);

// One of these two ends every output that was opened.
bool output_finish(struct output *output, struct error *error);
void output_discard(struct output *output);
