// The memory of the calling process: its size, its mappings, and reads that cannot crash. Any
// thread may call these.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

// For messages that say what could not be read.
#define OWN_MEMORY_SOURCE "/proc/self/mem"

uint64_t own_page_bytes(void);
bool own_resident_bytes(uint64_t *bytes);
// How many mappings the process has, and how many the system allows it.
bool own_mappings(uint64_t *count, uint64_t *most);
// The size of the executable mappings that are larger than `ignored_bytes`, and that come from no
// file or from the memory file of that name. UINT64_MAX if the mappings cannot be read.
uint64_t own_generated_code_bytes(const char *memory_file, uint64_t ignored_bytes);

// Reads through the kernel, so an address may point anywhere. Zeroed memory is a reader that has
// not been used. It belongs to one thread, which must close it.
struct memory_reader {
    int descriptor;
    bool has_tried_to_open;
};

enum {
    MEMORY_UNMAPPED = -1,  // nothing lies at that address
    MEMORY_UNREADABLE = -2 // the system would not say
};

// Returns how many bytes it copied, which is fewer than `size` where a mapping ends, or one of the
// two failures above.
ssize_t memory_reader_copy(struct memory_reader *reader, uint64_t address, void *into, size_t size);
void memory_reader_close(struct memory_reader *reader);

// Zeroed pages that take no memory until they are written, and are never unmapped. NULL on failure.
void *sparse_pages_new(size_t size);
// Zeroes them again, and gives their memory back if it can.
void sparse_pages_clear(void *pages, size_t size);
