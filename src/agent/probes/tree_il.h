// The IL with which a probed method takes part in a call tree. Call these from GetReJITParameters.
// Each piece leaves the evaluation stack as it found it. `local` is a long that holds the call
// under way, or 0.
#pragma once

#include "agent/probes/probe_snippets.h"

// With `checks_depth`, it leaves a value that is not 0 if probe_deep must be called.
void tree_il_enter(const struct snippets *snippets, uint32_t local, bool checks_depth,
                   struct buffer *il);
// For a method that leaves by a tail call, and so can only be counted.
void tree_il_count(const struct snippets *snippets, struct buffer *il);
void tree_il_leave(const struct snippets *snippets, uint32_t local, struct buffer *il);

// In a MoveNext: at its start, which leaves a value that is not 0 if `rare` must run; and around
// the call that suspends it.
void tree_il_enter_move_next(const struct snippets *snippets, uint32_t local, struct buffer *il,
                             struct buffer *rare);
void tree_il_around_suspension(const struct snippets *snippets, uint32_t local,
                               struct buffer *before, struct buffer *after);
// In a runtime-async method, around each await. The runtime keeps the local meanwhile.
void tree_il_around_await(const struct snippets *snippets, uint32_t local, struct buffer *before,
                          struct buffer *after);
