// Keeps forced collections out of the program's no-GC regions (GC.TryStartNoGCRegion). A collection
// ends such a region, and GC.EndNoGCRegion then throws.
#pragma once

enum region_state {
    REGION_NONE,
    REGION_OPEN, // or about to open
    REGION_UNKNOWN,
};

// Around a forced collection, on the housekeeping thread. Between the two, no region opens.
enum region_state no_gc_region_exclude(void);
void no_gc_region_admit(void);

// From the hooks around the opening of a region. Without hooks, one that opens in the very instant
// of a forced collection goes unseen.
void no_gc_region_opening(void);
void no_gc_region_opened(void);
