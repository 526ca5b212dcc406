// The classes that one walk has met, numbered in that order. One thread at a time may use them.
#pragma once

#include "agent/heap/outlet.h"
#include "base/buffer.h"
#include "base/map.h"
#include "clr/info.h"

// The core library's types that a walk looks into.
enum core_type {
    CORE_RESOLVER,
    CORE_ALLOCATOR,
    CORE_RUNTIME_TYPE,
    CORE_RUNTIME_MODULE,
    CORE_STRING,
    CORE_TYPES,
    CORE_NONE = CORE_TYPES
};

struct heap_class {
    class_id id; // 0 for free space
    uint32_t number;
    uint32_t size; // of each instance, or 0 if that varies
    uint8_t core_type;
    bool is_array;
};

// Zeroed memory is empty.
struct heap_classes {
    struct map numbers; // plus one, by the first word of an instance
    struct buffer list;
    struct map field_offsets;
    uint32_t core_tokens[CORE_TYPES];
};

// False if the core library is not known.
bool heap_classes_open(struct heap_classes *classes);
void heap_classes_free(struct heap_classes *classes);

// These two are for the time of the pause.

// The result lasts until the next call. NULL if there are too many, or memory runs out.
const struct heap_class *heap_class_of(struct heap_classes *classes, object_id object);
// Reads a word-sized field that the object's own class declares in the core library. Gives 0 if
// there is no such field, or no object. `name` must be a literal.
uintptr_t heap_field(struct heap_classes *classes, object_id object, const char *name);

// Sends their names and fields, after the pause. The classes must have been kept from unloading.
void heap_classes_send(const struct heap_classes *classes, struct outlet *outlet);
