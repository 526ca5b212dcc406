// Whether the runtime's code heaps may be walked, and what a walk would cost the program. Listing
// the compiled methods walks them, and so does a rundown. Only the housekeeping thread calls this.
//
// A walk that meets an unload crashes every runtime, and nothing says when an unload is over. From
// .NET 10 on, an unload during any tool's rundown also leaves a freed heap on the list, where a
// walk finds it days later. So a walk is safe only in a process that has never unloaded anything.
#pragma once

#include <stdint.h>

enum unload_history {
    UNLOADS_IMPOSSIBLE_SO_FAR, // no collectible context has been made
    UNLOADS_NONE_YET,
    UNLOADS_SOME, // or it cannot be told
};

// Hold unloads back first (unload_guard.h), so that the answer stays true.
enum unload_history code_heaps_unload_history(void);

// The memory that they take, or UINT64_MAX if that cannot be read.
uint64_t code_heaps_bytes(void);
// For how long a rundown would hold up the program's first calls, at a cautious estimate.
uint64_t code_heaps_rundown_ns(uint64_t bytes, uint64_t ordinary_methods);
