// The last part of `show`: the method as C#, which ILSpy's command makes of it.
#pragma once

#include "cli/show/show_forms.h"

// Runs ilspycmd if it is on PATH, and otherwise says how to get the C#. `recording` is as typed.
void show_source(const struct showing *showing, const char *recording, struct screen *screen);
