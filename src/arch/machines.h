// The names of the processors that .NET runs on, by their numbers in ELF's e_machine. This covers
// other processors than this build's too. The strings are constant, and any thread may ask.
#pragma once

// The name for messages, such as "x64". An unknown number gives "another processor".
const char *machine_name(unsigned machine);

enum {
    MOST_VARIABLE_SUFFIXES = 2
};

// The suffixes, such as "_64", of the runtime's variables that apply only to such processors. They
// come in the order in which the runtime tries them, and end with NULL.
const char *const *machine_variable_suffixes(unsigned machine);
