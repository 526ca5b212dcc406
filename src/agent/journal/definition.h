// A definition is a record that others refer to by id: an image, a function or a stack. It is kept
// encoded, and the journal writes it into each segment ahead of its first use there.
//
// Any thread may call these. Definitions count their references. An image is freed with its last
// one, but a function or a stack lasts as long as the process, so pointers to those need no
// reference.
#pragma once

#include "record/records.h"

#include <stdatomic.h>

struct definition {
    uint64_t id;
    uint64_t queued_in;                // the last batch that it was put in; queue.c's
    struct definition *next_queued[2]; // in the batch of either half of the ring; queue.c's
    uint64_t written_in;               // the epoch of its last write; segments.c's
    atomic_size_t references;
    uint64_t key;
    struct span encoded;
    size_t need_count;
    struct definition *needs[]; // the definitions that it refers to in turn
};

// Finds the definition with the same contents, or makes one. The record's id is ignored. Returns
// a reference, or NULL when memory runs out or the definitions have reached their cap.
struct definition *definition_intern(const struct record *record, struct definition *const *needs,
                                     size_t need_count);

// These accept NULL.
struct definition *definition_retain(struct definition *definition);
void definition_release(struct definition *definition);

static inline uint64_t definition_id(const struct definition *definition)
{
    return definition ? definition->id : 0;
}

// What a record refers to, and so must precede it in its segment. Any of it may be absent.
struct journal_needs {
    struct definition *definitions[RECORD_MOST_REFERENCES];
    const struct record *body;
};
