// Watches the threads on which the runtime runs background collections. They are known by name.
#pragma once

#include <stdint.h>

#define BACKGROUND_GC_RUNNING UINT64_MAX

// BACKGROUND_GC_RUNNING if one of them wants a processor just now. Otherwise the processor time
// that they have used, which is 0 if there are none. Any thread may call it.
uint64_t background_gc_work(void);
