// Decides when the agent trims the recording to its size cap. record/retention.h does the trimming.
// Any thread may call these, and no trimming waits for another.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A new recording has begun, and is to be trimmed to `max_bytes`. The path is copied. Pass NULL
// when the recording has ended.
void size_cap_set(const char *recording, uint64_t max_bytes);
void size_cap_note_segment(void);

// Trims the recording, if it has a new segment. This is the housekeeping thread's job.
void size_cap_enforce(void);
// Trims only if that thread has fallen a segment behind, as it can in a burst of compilations or
// during a forced collection.
void size_cap_catch_up(void);
