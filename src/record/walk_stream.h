// What passes over a socket when the agent walks the heap for a command. None of it is stored, and
// both ends are of one version.
//
// The agent sends a walk_plan. The command answers with 64 bits: the size of the largest heap that
// it will take. Then come entries, each a walk_tag and its fields, all as varints or counted texts.
// Sizes, and distances within the heap, are in words.
#pragma once

#include <stdint.h>

enum {
    WALK_WORD_BYTES = 8,
    WALK_MOST_CLASSES = 128 * 1024
};

struct walk_plan {
    uint64_t pid; // these two name the process's folder
    uint64_t started_unix_ns;
    uint64_t heap_bytes;
    uint64_t is_upper_bound; // no collection has told the heap's size yet
};

enum walk_tag {
    WALK_RANGE,  // its address, and whether it is pinned; the ranges ascend
    WALK_GAP,    // the size of free space
    WALK_TARGET, // a walk_target
    // The next class, counting from 0: a walk_role, its name, and for each field its offset and its
    // name. An offset of 0 ends them.
    WALK_CLASS,
    WALK_STATIC, // the address of a static field, and its name
    WALK_END,    // a walk_end
    // Plus the number of its class. Then its size, and for each reference the offset of its slot
    // and the walk_signed distance to its object. An offset of 0 ends them.
    WALK_OBJECT,
};

// The offset given for the reference from an instance of a collectible type to its loader
// allocator, which has no slot.
#define WALK_NO_SLOT UINT64_C(0xFFFF)

enum walk_role {
    ROLE_PLAIN,
    ROLE_ARRAY,
    ROLE_RESOLVER,  // it keeps one dynamic method's code alive
    ROLE_ALLOCATOR, // it keeps collectible modules alive
};

// Generated code, and the object that stands for it.
struct walk_target {
    uint64_t address;
    uint64_t is_module; // or else a dynamic method
    uint64_t id;        // in the recording
    uint64_t creator;   // 0 if it is from before the attach
    uint64_t shape;     // these two can be compared only within one walk
    uint64_t body;
};

enum walk_outcome {
    WALK_WHOLE,
    WALK_PUT_OFF, // no collection could be forced just now
    WALK_TOO_LARGE,
    WALK_UNREADABLE,
};

struct walk_end {
    uint64_t outcome;
    uint64_t time_ns;
    uint64_t epoch;
    uint64_t heap_bytes;
    uint64_t pause_ns;
};

// Numbers near 0 stay short, whatever their sign.
static inline uint64_t walk_signed(uint64_t difference)
{
    return difference << 1 ^ (0 - (difference >> 63));
}

static inline uint64_t walk_difference(uint64_t number)
{
    return number >> 1 ^ (0 - (number & 1));
}
