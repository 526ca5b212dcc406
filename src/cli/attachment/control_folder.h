// Finds and removes the folders in a process's TMPDIR that hold its agent's control socket and
// spool. The spool is the small recording that the agent writes there for the CLI to copy.
//
// The struct is the caller's, and holds a descriptor until control_folder_close. These functions
// run on the thread that uses the target.
#pragma once

#include "diagnostics/target.h"

#include <limits.h>

struct control_folder {
    int parent; // -1 when closed
    char name[NAME_MAX + 1];
};

// Connects to the socket on which the target listens, and notes that socket's folder. Returns a
// descriptor that the caller closes, or -1 if there is no such socket.
int control_folder_connect(struct control_folder *folder, const struct target *target);
void control_folder_close(struct control_folder *folder);

// Removes the folder of a target that has ended, but not a spool that another client is still
// copying.
void control_folder_remove(const struct control_folder *folder, const struct target *target);
// Removes the folders that dead processes with the same pid left. Call it only for a target that
// has no agent.
void control_folder_remove_stale(const struct target *target);
// Likewise for a target that ended while it loaded the agent, and may have made no socket yet.
void control_folder_remove_unfinished(const struct target *target);
// Removes the copies of the agent that commands left behind when they were killed while loading it.
// Returns true if there were any.
bool control_folder_remove_abandoned_copies(const struct target *target);
