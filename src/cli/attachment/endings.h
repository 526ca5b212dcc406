// The signals that end a command while it is attached to a process.
#pragma once

#include <signal.h>

// The latest one's number, or 0.
extern volatile sig_atomic_t endings_have_come;

// From now on they only set `endings_have_come`.
void endings_catch(void);
// Has the next Ctrl-C answered at once, on standard error, with what the command then waits for.
// The text must last, and follows "interrupted; ". NULL for no answer.
void endings_answer_with(const char *text);
// Clears it, so that waits last until the next signal.
void endings_forget(void);
void endings_release(void);
