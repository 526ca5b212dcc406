// Works out why a command left nothing in its recording. It reads and changes this process's
// environment, so only the main thread may call it.
#pragma once

#include "base/error.h"

// Both functions return a constant short name of the cause, for scripts. They put the sentences for
// the user into `explanation`.

// The command ran. An `env` prefix in it is replayed on this process's environment.
const char *nothing_recorded_explain(char **command, int exit_code, struct error *explanation);
// The command could not be started; `cause` is the errno.
const char *nothing_recorded_explain_start(const char *program, int cause,
                                           struct error *explanation);
