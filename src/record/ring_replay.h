// Finishes the work of a writer that died: adds what its ring still holds to its last segment.
//
// It believes nothing in the ring that it cannot check, and only appends, so a reader that follows
// the segment is not upset. Doing it twice adds nothing. The caller keeps others from replaying
// into the same folder meanwhile.
#pragma once

#include "record/ring.h"

// `folder` is the process's, open. False if some of the ring's records are still not in it.
bool ring_replay(const struct ring *ring, int folder);
