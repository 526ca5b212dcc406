// The housekeeping thread does what must happen while the program makes no callbacks: it ticks the
// features, flushes the journal and serves clients. It is started once, and runs until the process
// ends.
#pragma once

void housekeeping_start(void);
