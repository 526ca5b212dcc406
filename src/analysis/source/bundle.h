// Reads the files inside a program that was published as a single file, which .NET calls a bundle.
//
// A bundle owns a descriptor of the executable and a copy of its manifest, until bundle_close.
#pragma once

#include "base/buffer.h"

// A zeroed struct is a bundle without files.
struct bundle {
    int file;
    bool is_open;
    struct buffer manifest;
};

// `bundle` must be zeroed. It stays without files if the executable is not a bundle.
void bundle_open(struct bundle *bundle, struct span executable);
void bundle_close(struct bundle *bundle);

bool bundle_has(const struct bundle *bundle, struct span stem, const char *extension);
// Replaces the contents of `out` with the file `stem` + `extension`. Returns false if that file is
// missing, damaged or larger than `limit` bytes.
bool bundle_read(const struct bundle *bundle, struct span stem, const char *extension, size_t limit,
                 struct buffer *out);
