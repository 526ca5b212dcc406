// The heading and the notes of a section in the text of `show`. Their texts must need no escaping.
#pragma once

#include "cli/common/screen.h"

void show_heading(struct screen *screen, const char *title);
// Prints nothing for NULL.
void show_note(struct screen *screen, const char *note);
