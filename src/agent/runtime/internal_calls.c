#include "agent/runtime/internal_calls.h"

#include "agent/core/agent.h"
#include "base/span.h"

#include <link.h>

struct entry {
    uintptr_t flags;
    com_function function;
    const char *name;
};

struct search {
    const char *name;
    com_function found;
    size_t matches;
};

// Whether `size` bytes lie in a loaded segment that has those permissions.
static bool is_within(const struct dl_phdr_info *image, uintptr_t address, size_t size,
                      ElfW(Word) permissions)
{
    for (size_t i = 0; i < image->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &image->dlpi_phdr[i];
        uintptr_t offset = address - image->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & permissions) == permissions &&
            offset < segment->p_memsz && segment->p_memsz - offset >= size)
            return true;
    }
    return false;
}

// The runtime's other list of functions holds only pairs of pointers. The flags tell the two apart.
static bool is_wanted(const struct dl_phdr_info *image, const struct entry *entry, const char *name)
{
    size_t size = strlen(name) + 1;
    return is_within(image, (uintptr_t)entry->name, size, PF_R) &&
           memcmp(entry->name, name, size) == 0 &&
           is_within(image, (uintptr_t)entry->function, 1, PF_X) &&
           !is_within(image, entry->flags, 1, PF_R);
}

static int search_image(struct dl_phdr_info *image, UNUSED size_t size, void *context)
{
    struct search *search = context;
    // The runtime is a library, or part of a single-file program. Its interfaces lie within it.
    if (!is_within(image, (uintptr_t)((const struct com_object *)agent.info)->table, 1, PF_R))
        return 0;
    for (size_t i = 0; i < image->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &image->dlpi_phdr[i];
        const uint8_t *data = (const uint8_t *)(image->dlpi_addr + segment->p_vaddr); // NOLINT
        for (size_t at = 0;
             segment->p_type == PT_GNU_RELRO && at + sizeof(struct entry) <= segment->p_filesz;
             at += sizeof(uintptr_t)) {
            struct entry entry;
            memcpy(&entry, data + at, sizeof entry);
            if (is_wanted(image, &entry, search->name)) {
                search->found = entry.function;
                search->matches++;
            }
        }
    }
    return 1;
}

com_function internal_call_find(const char *name)
{
    struct search search = {.name = name};
    (void)dl_iterate_phdr(search_image, &search);
    return search.matches == 1 ? search.found : NULL;
}
