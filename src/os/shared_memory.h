// Memory that outlives the process that made it: System V segments, private to their user.
//
// They suit the agent better than a mapped file. Nobody can cut one short, so using it never raises
// SIGBUS. It needs no descriptor and no mount, and only the pages that are touched take memory.
// These functions keep no state, and any thread may call them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct shared_memory {
    int id;
    size_t size;
    uid_t creator;
    bool is_in_use;            // some process has it mapped
    uint64_t last_use_seconds; // since 1970
};

// Makes a zeroed segment and maps it. Returns NULL on failure.
void *shared_memory_create(size_t size, int *id);
// The memory goes once no process has it mapped.
void shared_memory_remove(int id);

bool shared_memory_describe(int id, struct shared_memory *found);
// Goes through the segments that this user may read. Start with `*position` at 0.
bool shared_memory_next(int *position, struct shared_memory *found);

// Returns NULL on failure.
void *shared_memory_map_to_read(int id);
void shared_memory_unmap(void *memory);
// Gives whole pages back to the system. They read as zeros afterwards.
void shared_memory_discard(void *pages, size_t size);

// Ids belong to a namespace, and a container has its own. This makes the calling thread use the
// one that `namespace` holds open. It returns a descriptor for shared_memory_leave, which is -1 if
// nothing has changed.
int shared_memory_enter(int namespace);
void shared_memory_leave(int own_namespace);
