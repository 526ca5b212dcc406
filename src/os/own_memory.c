#include "os/own_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

uint64_t own_page_bytes(void)
{
    return (uint64_t)getpagesize();
}

// Reads the number that follows `skipped` others in a small file.
static bool read_number(const char *path, unsigned skipped, uint64_t *number)
{
    char text[128] = "";
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    (void)!read(descriptor, text, sizeof text - 1);
    (void)close(descriptor);
    const char *digit = text;
    for (; skipped && *digit; digit++)
        skipped -= *digit == ' ';
    const char *first = digit;
    for (*number = 0; *digit >= '0' && *digit <= '9'; digit++)
        *number = *number * 10 + (uint64_t)(*digit - '0');
    return digit > first;
}

bool own_resident_bytes(uint64_t *bytes)
{
    uint64_t pages = 0;
    if (!read_number("/proc/self/statm", 1, &pages))
        return false;
    *bytes = pages * own_page_bytes();
    return true;
}

static const char *read_hex(const char *text, uint64_t *value)
{
    static const char digits[] = "0123456789abcdef";
    for (const char *digit = NULL; *text && (digit = strchr(digits, *text)); text++)
        *value = *value * 16 + (uint64_t)(digit - digits);
    return *text ? text + 1 : text;
}

static bool names_memory_file(const char *path, const char *name)
{
    static const char prefix[] = "/memfd:";
    return strncmp(path, prefix, strlen(prefix)) == 0 &&
           strncmp(path + strlen(prefix), name, strlen(name)) == 0;
}

struct code_sum {
    const char *memory_file;
    uint64_t ignored_bytes, bytes;
};

// A line of /proc/self/maps is "START-END rwxp OFFSET DEVICE INODE PATH".
static void add_generated_code(void *context, const char *line)
{
    struct code_sum *sum = context;
    uint64_t start = 0, end = 0;
    const char *rest = read_hex(read_hex(line, &start), &end);
    const char *path = strchr(rest, '/');
    bool is_code =
        strlen(rest) > 2 && rest[2] == 'x' && (!path || names_memory_file(path, sum->memory_file));
    if (is_code && end - start > sum->ignored_bytes)
        sum->bytes += end - start;
}

// `visit` gets the start of each mapping's line.
static bool visit_mappings(void (*visit)(void *context, const char *line), void *context)
{
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (maps < 0)
        return false;
    char chunk[4096];
    char line[160] = ""; // enough for the start of the path
    size_t length = 0;
    ssize_t size = 0;
    while ((size = read(maps, chunk, sizeof chunk)) > 0) {
        for (ssize_t i = 0; i < size; i++) {
            if (chunk[i] == '\n') {
                line[length] = '\0';
                visit(context, line);
                length = 0;
            } else if (length < sizeof line - 1) {
                line[length++] = chunk[i];
            }
        }
    }
    (void)close(maps);
    return size == 0;
}

uint64_t own_generated_code_bytes(const char *memory_file, uint64_t ignored_bytes)
{
    struct code_sum sum = {memory_file, ignored_bytes, 0};
    return visit_mappings(add_generated_code, &sum) ? sum.bytes : UINT64_MAX;
}

static void count_mapping(void *count, const char *line)
{
    (void)line;
    ++*(uint64_t *)count;
}

bool own_mappings(uint64_t *count, uint64_t *most)
{
    *count = 0;
    return read_number("/proc/sys/vm/max_map_count", 0, most) &&
           visit_mappings(count_mapping, count);
}

ssize_t memory_reader_copy(struct memory_reader *reader, uint64_t address, void *into, size_t size)
{
    if (!reader->has_tried_to_open)
        reader->descriptor = open(OWN_MEMORY_SOURCE, O_RDONLY | O_CLOEXEC);
    reader->has_tried_to_open = true;
    if (address > INT64_MAX - size)
        return MEMORY_UNMAPPED;
    ssize_t copied = pread(reader->descriptor, into, size, (off_t)address);
    if (copied >= 0)
        return copied;
    return errno == EIO ? MEMORY_UNMAPPED : MEMORY_UNREADABLE;
}

void memory_reader_close(struct memory_reader *reader)
{
    if (reader->has_tried_to_open && reader->descriptor >= 0)
        (void)close(reader->descriptor);
    *reader = (struct memory_reader){0};
}

void *sparse_pages_new(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    // Neighbouring mappings merge, and a huge page would make them all resident.
    (void)madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}

void sparse_pages_clear(void *pages, size_t size)
{
    // The call fails in a process that has locked its memory.
    if (madvise(pages, size, MADV_DONTNEED) != 0)
        memset(pages, 0, size);
}
