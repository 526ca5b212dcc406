// Keeps the number of bytes that the agent holds on the heap, which it shares with the runtime, in
// the file of 8 bytes that HEAP_COUNTER names.
#include <fcntl.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

static atomic_size_t *held;

__attribute__((constructor)) static void open_counter(void)
{
    const char *path = getenv("HEAP_COUNTER");
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    held = mmap(NULL, sizeof *held, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (held == MAP_FAILED)
        abort();
    (void)close(file);
}

static void *counted(void *block)
{
    *held += malloc_usable_size(block);
    return block;
}

// The library exports none of these, so only its own calls reach them.
void *malloc(size_t size)
{
    return counted(__libc_malloc(size));
}

void *calloc(size_t nmemb, size_t size)
{
    return counted(__libc_calloc(nmemb, size));
}

void *realloc(void *ptr, size_t size)
{
    size_t before = malloc_usable_size(ptr);
    void *moved = __libc_realloc(ptr, size);
    if (moved)
        *held -= before;
    return counted(moved);
}

void free(void *ptr)
{
    *held -= malloc_usable_size(ptr);
    __libc_free(ptr);
}
