// The forms of `top`. Each runs until the watch is over, and finishes it.
#pragma once

#include "cli/top/top_watch.h"

// Tables, or JSON objects, on standard output.
bool top_stream(struct watch *watch, bool json, struct error *error);
// The live view, on a terminal that terminal_open has taken. Gives the terminal back.
bool top_view(struct watch *watch, struct error *error);
