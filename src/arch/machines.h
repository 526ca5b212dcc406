// The names of the processors that .NET runs on, by their numbers in ELF's e_machine. This covers
// other processors than this build's too. The strings are constant, and any thread may ask.
#pragma once

// The name for messages, such as "x64". An unknown number gives "another processor".
const char *machine_name(unsigned machine);
// The suffix, such as "_64", of the runtime's variables that apply to that processor alone. An
// unknown number gives "".
const char *machine_variable_suffix(unsigned machine);
