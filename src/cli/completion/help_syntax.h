// Reads what a command takes from its help, so that completion has no list of its own.
#pragma once

#include "base/span.h"

struct help_option {
    struct span short_name, long_name; // with their dashes; either may be empty
    struct span value;                 // such as "DIR"; empty for a switch
    struct span meaning;               // its first line
};

struct help_options {
    struct span lines;   // that are still to be read
    struct span terms;   // what is left of the current line's, as in "--learn -o FILE"
    struct span meaning; // of the current line
};

struct help_options help_options_of(const char *help);
bool help_options_next(struct help_options *options, struct help_option *option);

// What the usage line calls the argument at `index`, without brackets or dots; empty past the last.
struct span help_argument(const char *help, size_t index);
