// The linker sends all of the agent's allocations through these wrappers (cmake/agent.cmake). So
// every failure is noted, also in the libraries that know nothing of the recording.
#include "agent/core/degradation.h"

#include <stddef.h>

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);

static void *checked(void *block)
{
    if (!block)
        degradation_note(DEGRADATION_MEMORY);
    return block;
}

__attribute__((used)) void *__wrap_malloc(size_t size)
{
    return checked(__real_malloc(size));
}

__attribute__((used)) void *__wrap_calloc(size_t count, size_t size)
{
    return checked(__real_calloc(count, size));
}

__attribute__((used)) void *__wrap_realloc(void *block, size_t size)
{
    return checked(__real_realloc(block, size));
}
