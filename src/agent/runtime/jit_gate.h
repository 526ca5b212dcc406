// Holds back new compilations for a moment, so that a ReJIT request meets none.
//
// A request that meets a compilation inlining one of its methods, or one of the inliners that it
// also recompiles, crashes or deadlocks .NET 8 and makes later versions misbehave. A compilation
// waits for 150 ms at most. If the request takes longer, it goes ahead and may inline nothing
// meanwhile.
#pragma once

#include <stdbool.h>

// Returns with the gate shut and, unless the JIT never came to rest, nothing being compiled. Any of
// the agent's own threads may call it. The gate stays shut until each of them has opened it.
void jit_gate_shut(void);
void jit_gate_open(void);
// Between two batches of requests: waits until the program has caught up with its compiling.
void jit_gate_rest(void);

// The compiling thread calls these around its outermost compilation. The first may wait.
void jit_gate_enter(void);
void jit_gate_leave(void);
// True while a request may be under way. A compilation that runs then must not inline.
bool jit_gate_forbids_inlining(void);
