// Writes the records that others refer to: images, modules, functions and stacks. Lack of memory
// marks `out` as failed.
#pragma once

#include "import/overview.h"
#include "record/records.h"

struct imported_module {
    struct record_module_unload unload; // as it would be written now
    bool is_collectible;
};

// Set the first three fields, and zero the rest.
struct definitions {
    const struct overview *overview;
    size_t pointer_bytes;
    struct buffer *out;

    struct map modules;                   // by the runtime's id
    struct map images, functions, stacks; // the ids, by a hash of the contents
    uint64_t module_count;
    bool has_entry;
    struct buffer path, text, frames;
};

void definitions_free(struct definitions *definitions);

// `event` is NULL for a module from before the trace.
void definitions_load(struct definitions *definitions, struct span payload,
                      const struct nettrace_event *event, struct record_module_load load);
void definitions_unload(struct definitions *definitions, struct span payload, uint64_t time_ns);
// The id of the event's stack; 0 if none of its frames has a name.
uint64_t definitions_stack(struct definitions *definitions, const struct nettrace_event *event);
