// Finds the native function behind one of CoreLib's [MethodImpl(InternalCall)] methods.
//
// The runtime exports none of them, but lists them in its read-only data, each as three words: some
// flags, the function, and the method's name. Only the housekeeping thread calls this, because it
// waits for the loader's lock.
#pragma once

#include "clr/com.h"

// NULL unless exactly one entry has that name and that form. It reads all of the runtime's
// read-only data, so keep the result.
com_function internal_call_find(const char *name);
