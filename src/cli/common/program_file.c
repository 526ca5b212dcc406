#include "cli/common/program_file.h"

#include "arch/arch.h"
#include "base/reader.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_regular_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool program_file_locate(const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && is_regular_file(path);
    const char *folders = getenv("PATH");
    for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        if (snprintf(path, PATH_MAX, "%.*s%s/%s", length, folder, length ? "" : ".", name) <
                PATH_MAX &&
            is_regular_file(path) && access(path, X_OK) == 0)
            return true;
        folder += length;
        if (!*folder)
            return false;
    }
}

// Empty if the range is not wholly inside the file.
static struct span slice(struct span file, uint64_t offset, uint64_t size)
{
    struct reader reader = reader_of(file);
    reader_seek(&reader, offset);
    return reader_take(&reader, size);
}

static bool read_entry(struct span file, uint64_t table, size_t index, void *entry, size_t size)
{
    struct span bytes = slice(file, table + index * size, size);
    if (bytes.data)
        memcpy(entry, bytes.data, size);
    return bytes.data;
}

static bool contains(struct span bytes, const char *text)
{
    return bytes.size && memmem(bytes.data, bytes.size, text, strlen(text));
}

static bool is_loaded_by_musl(struct span file, const Elf64_Ehdr *header)
{
    Elf64_Phdr segment;
    for (size_t i = 0; i < header->e_phnum; i++)
        if (read_entry(file, header->e_phoff, i, &segment, sizeof segment) &&
            segment.p_type == PT_INTERP)
            return contains(slice(file, segment.p_offset, segment.p_filesz), "ld-musl");
    return false;
}

// Only the Native AOT compiler makes a section of this name, and stripping leaves it in place.
static bool has_managed_code_section(struct span file, const Elf64_Ehdr *header)
{
    Elf64_Shdr names;
    return read_entry(file, header->e_shoff, header->e_shstrndx, &names, sizeof names) &&
           contains(slice(file, names.sh_offset, names.sh_size), "__managedcode");
}

static struct program_file describe_bytes(struct span file)
{
    struct program_file program = {.kind = PROGRAM_SCRIPT};
    Elf64_Ehdr header;
    if (span_starts_with(file, "MZ"))
        program.kind = PROGRAM_ASSEMBLY;
    if (!span_starts_with(file, ELFMAG) || !read_entry(file, 0, 0, &header, sizeof header))
        return program;
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != arch_machine()) {
        program.kind = PROGRAM_FOREIGN;
        return program;
    }
    program.needs_musl = is_loaded_by_musl(file, &header);
    // The table of sections comes last.
    program.is_whole =
        slice(file, header.e_shoff, (uint64_t)header.e_shnum * header.e_shentsize).size;
    if (has_managed_code_section(file, &header))
        program.kind = PROGRAM_NATIVE_AOT;
    else
        program.kind = contains(file, "hostfxr") ? PROGRAM_DOTNET_HOST : PROGRAM_NATIVE;
    return program;
}

struct program_file program_file_describe(const char *path)
{
    const struct program_file unreadable = {.kind = PROGRAM_UNREADABLE};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return unreadable;
    struct stat status;
    size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
    (void)close(file);
    if (bytes == MAP_FAILED)
        return size ? unreadable : describe_bytes(span_of(""));
    struct program_file program = describe_bytes((struct span){bytes, size});
    (void)munmap(bytes, size);
    return program;
}

unsigned program_file_machine(int file)
{
    Elf32_Ehdr header; // the field lies at the same place in both classes
    bool is_read = pread(file, &header, sizeof header, 0) == sizeof header &&
                   memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    return is_read ? header.e_machine : arch_machine();
}
