// The signals that end a command while it is attached to a process.
#pragma once

#include <signal.h>

extern volatile sig_atomic_t endings_have_come;

// From now on they only set `endings_have_come`.
void endings_catch(void);
// Clears it, so that waits last until the next signal.
void endings_forget(void);
void endings_release(void);
