// To keep quiet about the runtime, ThreadSanitizer is told to ignore what happens inside libc.
// These tell it again about the bytes that the agent copies, compares and frees.
#include <malloc.h>
#include <stddef.h>

void __tsan_read_range(const void *start, size_t size);
void __tsan_write_range(const void *start, size_t size);
void *__real_memmove(void *to, const void *from, size_t size);
void *__real_memset(void *to, int value, size_t size);
int __real_memcmp(const void *left, const void *right, size_t size);
void __real_free(void *block);

void *__wrap_memmove(void *to, const void *from, size_t size)
{
    __tsan_read_range(from, size);
    __tsan_write_range(to, size);
    return __real_memmove(to, from, size);
}

void *__wrap_memcpy(void *to, const void *from, size_t size)
{
    return __wrap_memmove(to, from, size);
}

void *__wrap_memset(void *to, int value, size_t size)
{
    __tsan_write_range(to, size);
    return __real_memset(to, value, size);
}

int __wrap_memcmp(const void *left, const void *right, size_t size)
{
    __tsan_read_range(left, size);
    __tsan_read_range(right, size);
    return __real_memcmp(left, right, size);
}

void __wrap_free(void *block)
{
    __tsan_write_range(block, malloc_usable_size(block));
    __real_free(block);
}
