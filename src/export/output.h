// Where an export or a page goes: a file that appears only when it is whole, or a stream.
#pragma once

#include "analysis/draft.h"
#include "base/buffer.h"
#include "base/error.h"

struct output {
    struct buffer pending; // writers append to it, and call output_drain between rows
    const char *name;      // for messages
    struct draft draft;    // of a stream, only the descriptor
    bool is_stream;
    int failure; // the first errno
};

// A path that names a pipe or a device gives a stream. A private file is for its owner alone.
bool output_open(struct output *output, const char *path, bool is_private, struct error *error);
void output_open_stream(struct output *output, int descriptor, const char *name);

// These two are false once anything has failed. The writer should then stop, and leave the
// explanation to output_finish.
bool output_drain(struct output *output); // writes only if much is pending
bool output_flush(struct output *output);

// One of these two ends every output that was opened.
bool output_finish(struct output *output, struct error *error);
void output_discard(struct output *output);
