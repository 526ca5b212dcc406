// Finds the rings of a recording's processes, and gets their records into the segments.
//
// A process's folder holds RING_FILE for as long as its ring may have records that the segments
// lack. These functions keep no state. Any thread of any process may call them at the same time.
#pragma once

#include "base/clock.h"
#include "record/ring.h"

// A running process writes within 20 ms, unless it is stopped or its disk is blocked.
#define LONGEST_RING_WAIT_NS (250 * NS_PER_MS)

// The writer calls this before it starts the first segment.
void ring_file_write(const struct ring *ring, struct process_id process, const char *folder);
// And this once the process has ended its recording and all is written.
void ring_retire(const struct ring *ring, const char *folder);

enum ring_state {
    RING_NONE,     // the segments have all that there is
    RING_REPLAYED, // the same, but only since this call
    RING_IN_USE,   // the process still runs
    RING_LOST,     // it is gone, out of reach or damaged, or the folder cannot be written
};

// Replays the ring of a process that has died, and removes it. If the process still runs, this
// waits until `deadline_ns`, on the monotonic clock, for what it has recorded so far to be written.
enum ring_state ring_recover(const char *folder, uint64_t deadline_ns);
// Opens the ring that a process's open folder names, whether or not the process still runs.
bool ring_open_of(int folder, struct ring *ring);
// Recovers the ring of every dead process of this user that recorded into `recording`, even one
// that never got to make its folder. The path must be spelled as those processes were given it.
void rings_recover_all(const char *recording);
// Removes this user's rings that nobody has come for, so that they do not pile up.
void rings_remove_forgotten(void);
