#include "os/own_libraries.h"

#include "os/glibc.h"
#include "os/own_memory.h"

#include <dlfcn.h>
#include <link.h>

// The library may be closed at any moment, so its strings are read through the kernel.
static bool copy_text(struct memory_reader *memory, const char *text, char *into, size_t size)
{
    ssize_t length = text ? memory_reader_copy(memory, (uintptr_t)text, into, size) : 0;
    if (length <= 0 || !memchr(into, '\0', (size_t)length))
        into[0] = '\0';
    return length >= 0;
}

// The C library exports many functions under an internal name too, and dladdr may give that one.
static void prefer_public_name(const void *address, char *name)
{
    size_t skipped =
        span_starts_with(span_of(name), "__libc_") ? strlen("__libc_") : strspn(name, "_");
    void *libc = skipped ? dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!libc)
        return;
    if (dlsym(libc, name + skipped) == address)
        memmove(name, name + skipped, strlen(name + skipped) + 1);
    (void)dlclose(libc);
}

bool own_libraries_name(void *address, struct native_symbol *symbol)
{
    Dl_info found = {0};
    if (!dladdr(address, &found))
        return true;
    struct memory_reader memory = {0};
    bool is_read = copy_text(&memory, found.dli_fname, symbol->library, sizeof symbol->library);
    if (found.dli_saddr == address)
        is_read &= copy_text(&memory, found.dli_sname, symbol->name, sizeof symbol->name);
    memory_reader_close(&memory);
    prefer_public_name(address, symbol->name);
    return is_read;
}

struct loaded_library {
    const struct dl_phdr_info *image;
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

bool library_has_data_at(const struct loaded_library *library, uintptr_t address, size_t size)
{
    return is_within(library->image, address, size, PF_R);
}

bool library_has_code_at(const struct loaded_library *library, uintptr_t address)
{
    return is_within(library->image, address, 1, PF_X);
}

struct table_visit {
    uintptr_t address;
    void (*visit)(void *context, const struct loaded_library *library, struct span tables);
    void *context;
};

static int visit_if_wanted(struct dl_phdr_info *image, UNUSED size_t size, void *argument)
{
    const struct table_visit *wanted = argument;
    if (!is_within(image, wanted->address, 1, PF_R))
        return 0;
    for (size_t i = 0; i < image->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &image->dlpi_phdr[i];
        const uint8_t *data = (const uint8_t *)(image->dlpi_addr + segment->p_vaddr); // NOLINT
        if (segment->p_type == PT_GNU_RELRO)
            wanted->visit(wanted->context, &(struct loaded_library){image},
                          (struct span){data, segment->p_filesz});
    }
    return 1;
}

void own_library_visit_tables(uintptr_t address,
                              void (*visit)(void *context, const struct loaded_library *library,
                                            struct span tables),
                              void *context)
{
    (void)dl_iterate_phdr(visit_if_wanted, &(struct table_visit){address, visit, context});
}
