// Tells whether another process is frozen, as by `docker pause`. Any thread may ask.
#pragma once

#include <stdbool.h>

// `process` is a descriptor from process_open.
bool process_is_frozen(int process);
