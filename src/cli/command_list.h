// Every command, in the order in which the help lists them.
#pragma once

#include "cli/common/command.h"

// Ends with NULL.
extern const struct command *const command_list[];

// Runs a command, and returns its exit code. argv[0] is the command's name.
int command_list_run(const struct command *command, int argc, char **argv);
