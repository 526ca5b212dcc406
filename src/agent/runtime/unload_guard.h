// Makes the unloading of a collectible assembly wait while the agent, or a rundown that it has
// allowed, uses ids that nothing else keeps alive.
//
// The runtime announces each unload on its finalizer thread, holding no lock, before it frees
// anything. The unload waits in that callback, so finalizers are the only part of the program that
// waits.
#pragma once

#include <stdint.h>

// The threads that use such ids. Each has one use under way at most.
enum guard_user {
    GUARD_HOUSEKEEPING,
    GUARD_WORKER,
    GUARD_USERS
};

// How many assemblies have begun to unload since the agent came.
uint64_t unload_guard_count(void);

// An unload that begins between these two waits for the second. So after entering, check that no
// unload can have freed the id already: that the count is what it was before the id was listed.
void unload_guard_enter(enum guard_user user);
void unload_guard_leave(enum guard_user user);

// Between these two, unloads wait for a rundown. Any thread may call them, and a release needs no
// hold before it.
void unload_guard_hold(void);
void unload_guard_release(void);

// From the callback that announces an unload. Returns when the unload may go on.
void unload_guard_wait(void);
