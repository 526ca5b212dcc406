// Keeps forced collections out of the program's no-GC regions (GC.TryStartNoGCRegion). A collection
// ends such a region, and GC.EndNoGCRegion then throws. The housekeeping thread calls the first
// pair, and the program's threads the second.
#pragma once

enum region_state {
    REGION_NONE,
    REGION_OPEN, // or about to open
    REGION_UNKNOWN,
};

// Around a forced collection. Between the two, a thread that wants to open a region waits.
enum region_state no_gc_region_exclude(void);
void no_gc_region_admit(void);

// From the hooks around the opening of a region. Without hooks, one that opens in the very instant
// of a forced collection goes unseen.
void no_gc_region_opening(void);
void no_gc_region_opened(void);
