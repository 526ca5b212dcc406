// Keeps a recording under its size cap.
#pragma once

#include <stdint.h>

// Drops the oldest segments, of any process, until the recording fits. Safe to call from several
// processes at once, and inside the agent.
void retention_enforce(const char *recording, uint64_t max_bytes);
