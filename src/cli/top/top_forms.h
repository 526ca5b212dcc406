// The two ways in which `top` shows a watch. Each runs on the main thread until the watch is over,
// and calls watch_finish. The caller still closes the watch.
#pragma once

#include "cli/top/top_watch.h"

// Tables, or JSON objects, on standard output.
bool top_stream(struct watch *watch, bool json, struct error *error);
// The live view, on a terminal that terminal_open has taken. Gives the terminal back.
bool top_view(struct watch *watch, struct error *error);
