// Says what may come next on a command line, for the scripts in packaging/completions. It reads the
// commands' own tables of options, and keeps nothing that is passed in.
#pragma once

#include "cli/common/command.h"

// `words` are those after "jitledger"; the last is being typed, and may be empty. Prints one of
//   "files" or "folders", which the shell then finds;
//   "command N", if another command line starts at the Nth word;
// or else any number of lines "word WORD<tab>MEANING", each of which completes the last word.
void candidates_print(const struct command *const *commands, char *const *words, size_t count);
