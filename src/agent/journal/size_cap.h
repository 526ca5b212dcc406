// When the agent drops old segments. Thread-safe.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A new recording has begun, and is to be trimmed to `max_bytes`. NULL when it has ended.
void size_cap_set(const char *recording, uint64_t max_bytes);
void size_cap_note_segment(void);

// Trims the recording, if it has a new segment. This is the housekeeping thread's job.
void size_cap_enforce(void);
// Does so only if that thread has fallen a segment behind, as in a storm or a forced collection.
void size_cap_catch_up(void);
