// The files inside a program that was published as a single file.
#pragma once

#include "base/buffer.h"

// Zeroed memory is no bundle.
struct bundle {
    int file;
    bool is_open;
    struct buffer manifest;
};

// Leaves it as no bundle if the executable is none.
void bundle_open(struct bundle *bundle, struct span executable);
void bundle_close(struct bundle *bundle);

bool bundle_has(const struct bundle *bundle, struct span stem, const char *extension);
// Replaces the contents of `out` with the file `stem` + `extension`, unless that is over `limit`.
bool bundle_read(const struct bundle *bundle, struct span stem, const char *extension, size_t limit,
                 struct buffer *out);
