// The agent's own thread, for what must happen while the program makes no callbacks.
#pragma once

void housekeeping_start(void);
void housekeeping_sample_memory(void);
