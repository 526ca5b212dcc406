#include "agent/stacks/stack_cache.h"

#include "agent/core/lock.h"
#include "agent/runtime/modules.h"
#include "base/map.h"

#include <stdlib.h>

enum {
    LONGEST_CHAIN = 1024,
    CACHE_BYTES = 2 * 1024 * 1024,
    MOST_VARIANTS = 32
};

// A small optimised method keeps no frame pointer, which hides its caller's return address from
// the chain. Two lines of that caller would look alike, so each hidden address is checked where
// it lies.
struct hidden_return {
    uintptr_t offset; // from the innermost frame
    uintptr_t address;
};

struct entry {
    struct entry *next_variant;
    struct definition *stack;
    bool can_unload;
    uint64_t generation;
    size_t hidden_count;
    struct hidden_return hidden[];
};

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static struct map entries; // by the chain's hash
static size_t bytes_held;
static atomic_uint_fast64_t freed_methods;

void stack_cache_note_freed_code(void)
{
    freed_methods++;
}

// Changes whenever a return address may come to mean another method.
static uint64_t code_generation(void)
{
    return modules_generation() + freed_methods;
}

// The depth is part of the hash, so every offset kept under it lies within the stack.
static uint64_t hash_chain(const struct thread *thread, const struct native_frame *frame)
{
    uint64_t hash = thread->stack_high - (uintptr_t)frame;
    for (int i = 0; frame && i < LONGEST_CHAIN; i++, frame = native_frame_caller(thread, frame)) {
        hash = (hash ^ arch_code_address(frame->return_address)) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32;
    }
    return hash ? hash : 1;
}

static bool holds(const struct thread *thread, const struct native_frame *here,
                  struct hidden_return hidden)
{
    uintptr_t room = thread->stack_high - (uintptr_t)here;
    uintptr_t value = 0;
    if (!here || hidden.offset >= room || room - hidden.offset < sizeof value)
        return false;
    memcpy(&value, (const uint8_t *)here + hidden.offset, sizeof value);
    return value == hidden.address;
}

static bool is_on_known_stack(const struct thread *thread, const struct native_frame *here)
{
    return (uintptr_t)here >= thread->stack_low && (uintptr_t)here < thread->stack_high;
}

static bool matches(const struct entry *entry, const struct thread *thread,
                    const struct native_frame *here)
{
    for (size_t i = 0; i < entry->hidden_count; i++)
        if (!holds(thread, here, entry->hidden[i]))
            return false;
    return !entry->can_unload || entry->generation == code_generation();
}

struct definition *stack_cache_find(const struct thread *thread, const struct native_frame *here)
{
    if (!is_on_known_stack(thread, here))
        return NULL;
    uint64_t hash = hash_chain(thread, here);
    lock(&cache_lock);
    const struct entry *entry = map_get(&entries, hash);
    for (int tried = 0; entry && !matches(entry, thread, here); tried++)
        entry = tried < MOST_VARIANTS ? entry->next_variant : NULL;
    struct definition *stack = entry ? entry->stack : NULL;
    unlock(&cache_lock);
    return stack;
}

static void forget_all(void)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&entries, slot));) {
        for (struct entry *entry = slot->pointer, *next = NULL; entry; entry = next) {
            next = entry->next_variant;
            free(entry);
        }
    }
    map_free(&entries);
    bytes_held = 0;
}

// Where calls push nothing, no return address can hide: the callee saves it on the chain, beside
// its caller's frame pointer. False if the chain has missed a frame all the same.
static bool are_chained(const struct thread *thread, const struct native_frame *here,
                        const struct walked_frame *frames, size_t count)
{
    size_t found = 0;
    const struct native_frame *link = here;
    for (int i = 0; link && found < count && i < LONGEST_CHAIN;
         i++, link = native_frame_caller(thread, link))
        found += (uintptr_t)link->caller == frames[found].fp;
    return found == count;
}

// False if some frame could not be recognised again.
static bool list_hidden(const struct thread *thread, const struct native_frame *here,
                        const struct walked_frame *frames, size_t count, struct buffer *out)
{
    if (!ARCH_CALL_PUSHES_BYTES)
        return are_chained(thread, here, frames, count) && !out->failed;
    const struct native_frame *link = here;
    int depth = 0;
    for (size_t i = 0; i < count; i++) {
        uintptr_t slot = frames[i].sp - ARCH_CALL_PUSHES_BYTES;
        while (link && (uintptr_t)&link->return_address < slot)
            link = ++depth < LONGEST_CHAIN ? native_frame_caller(thread, link) : NULL;
        struct hidden_return hidden = {slot - (uintptr_t)here, frames[i].ip};
        if (link && (uintptr_t)&link->return_address == slot)
            continue;
        if (!holds(thread, here, hidden))
            return false;
        buffer_append(out, &hidden, sizeof hidden);
    }
    return !out->failed;
}

void stack_cache_add(const struct thread *thread, const struct native_frame *here,
                     const struct walked_frame *frames, size_t count, struct definition *stack,
                     bool can_unload)
{
    struct buffer built = {0};
    (void)buffer_extend(&built, sizeof(struct entry));
    if (!is_on_known_stack(thread, here) || !list_hidden(thread, here, frames, count, &built)) {
        buffer_free(&built);
        return;
    }
    struct entry *entry = (struct entry *)built.data;
    *entry = (struct entry){
        .stack = stack,
        .can_unload = can_unload,
        .generation = code_generation(),
        .hidden_count = (built.size - sizeof *entry) / sizeof(struct hidden_return),
    };
    uint64_t hash = hash_chain(thread, here);

    lock(&cache_lock);
    if (bytes_held > CACHE_BYTES)
        forget_all();
    entry->next_variant = map_get(&entries, hash);
    if (map_put(&entries, hash, entry))
        bytes_held += built.capacity + sizeof(struct map_slot);
    else
        free(entry);
    unlock(&cache_lock);
}
