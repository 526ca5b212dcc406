// How much more memory the calling process can take without endangering its neighbours.
#pragma once

#include <stdint.h>

// The least of what the machine and the process's control groups have left. UINT64_MAX if unknown.
uint64_t free_memory_bytes(void);
