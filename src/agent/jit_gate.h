// Holds back new compilations for a moment, so that a ReJIT request meets none.
//
// A request that meets a compilation inlining one of its methods, or one of the inliners that it
// drags in, crashes or deadlocks .NET 8 and makes later versions misbehave.
#pragma once

// Returns with the gate shut and, unless the JIT never came to rest, nothing being compiled.
void jit_gate_shut(void);
void jit_gate_open(void);

// Around a thread's outermost compilation. Entering never waits long.
void jit_gate_enter(void);
void jit_gate_leave(void);
