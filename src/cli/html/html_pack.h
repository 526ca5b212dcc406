// The page's data travels as packs: lines of JSON, deflated, in base64.
#pragma once

#include "base/buffer.h"

#include <jansson.h>
#include <zlib.h>

enum {
    HTML_NAME_BYTES = 1000 // longer names are cut
};

// A pack must not move once it is open. A failure is sticky, and shows in `bytes.failed`.
struct pack {
    z_stream stream;
    struct buffer bytes;
    struct buffer line;
    size_t count; // of lines
};

void pack_open(struct pack *pack);
void pack_close(struct pack *pack);
// Takes the reference to `value`, and returns the number of its line.
size_t pack_add(struct pack *pack, json_t *value);
// Whether it is below that size when deflated, and quick enough to read when inflated.
bool pack_has_room(const struct pack *pack, size_t most_bytes);
// Ends the pack, and appends it.
void pack_finish(struct pack *pack, struct buffer *out);

// Cuts the list where its JSON would pass the size. Returns how many items went.
size_t html_trim(json_t *list, size_t most_bytes);
// Null if empty, and cut if it is too long.
json_t *html_name(struct span name);
void html_append_base64(struct buffer *out, struct span bytes);
