// Parses a stream of events in the nettrace format, versions 4 to 6, as it arrives. It holds one
// block at a time, and trusts none of it.
//
// A parser is for one thread. The visitor runs inside nettrace_push.
#pragma once

#include "diagnostics/nettrace_events.h"

enum nettrace_state nettrace_push(struct nettrace *trace, struct span bytes);
void nettrace_free(struct nettrace *trace);
