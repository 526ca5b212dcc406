// Names the static fields that hold references. Only the housekeeping thread calls this, and only
// after it has forced a collection, which makes it known to the runtime.
#pragma once

#include "agent/heap/outlet.h"

// Leaves out those of generic types and of collectible modules, whose look-up can crash.
void statics_send(struct outlet *outlet);
