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
// Whether the pack is below `most_bytes` when deflated, and not so large when inflated that the
// page would be slow to load.
bool pack_has_room(const struct pack *pack, size_t most_bytes);
// Ends the pack, and appends it.
void pack_finish(struct pack *pack, struct buffer *out);

// Cuts the list where its JSON would pass the size. Returns how many items it removed.
size_t html_trim(json_t *list, size_t most_bytes);
// The name, cut if it is too long, or JSON's null if it is empty.
json_t *html_name(struct span name);
// Does the same to a field of the object, if that is a string.
void html_shorten_field(json_t *object, const char *key);
void html_append_base64(struct buffer *out, struct span bytes);
