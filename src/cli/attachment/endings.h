// Catches the signals that end a command (SIGINT, SIGTERM and SIGHUP) while it is attached to a
// process, so that it can detach in good order. The state is global; call these from the main
// thread.
#pragma once

#include <signal.h>

// The number of the latest such signal, or 0.
extern volatile sig_atomic_t endings_have_come;

// From now on, those signals only set `endings_have_come`.
void endings_catch(void);
// Sets the text with which the next Ctrl-C is answered at once, on standard error, after
// "interrupted; ". It should say what the command then waits for. The text must stay valid. NULL
// means no answer.
void endings_answer_with(const char *text);
// Clears `endings_have_come`, so that waits last until the next signal, unless that has come too.
void endings_forget(void);
// Lets the signals end the command again.
void endings_release(void);
