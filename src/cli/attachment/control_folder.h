// The folders in a process's TMPDIR that hold its agent's control socket and spool.
#pragma once

#include "diagnostics/target.h"

#include <limits.h>

struct control_folder {
    int parent; // -1 when closed
    char name[NAME_MAX + 1];
};

// Connects to the socket on which the target listens, and notes its folder. -1 if there is none.
int control_folder_connect(struct control_folder *folder, const struct target *target);
void control_folder_close(struct control_folder *folder);

// For when the target has ended. Spares a spool that another client is still copying.
void control_folder_remove(const struct control_folder *folder, const struct target *target);
// Removes what dead processes with the same pid left. For a target that has no agent.
void control_folder_remove_stale(const struct target *target);
// Removes the copies of the agent that commands left when they were killed while loading it.
// True if there were any.
bool control_folder_remove_abandoned_copies(const struct target *target);
