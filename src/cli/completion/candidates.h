// What may come next on a command line, for the scripts in packaging/completions.
#pragma once

#include <stddef.h>

// `words` are those after "jitledger"; the last is being typed, and may be empty. Prints one of
//   "files" or "folders", which the shell then finds;
//   "command N", if another command line starts at the Nth word;
// or else any number of lines "word WORD<tab>MEANING", where each WORD starts as the last does.
void candidates_print(char *const *words, size_t count);
