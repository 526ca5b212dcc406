// Every command, in the order in which the help lists them.
#pragma once

#include "cli/common/command.h"

extern const struct command command_completion;

// Ends with NULL.
extern const struct command *const command_list[];

// NULL if there is none of that name.
const struct command *command_list_find(const char *name);
