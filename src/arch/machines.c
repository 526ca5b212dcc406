#include "arch/machines.h"

#include "base/span.h"

#include <elf.h>

static const struct machine {
    unsigned number;
    const char *name;
    const char *variable_suffixes[MOST_VARIABLE_SUFFIXES + 1];
} machines[] = {
    {EM_X86_64, "x64", {"_64"}},
    {EM_386, "x86", {"_32"}},
    {EM_AARCH64, "arm64", {"_ARM64", "_64"}},
    {EM_ARM, "arm32", {"_ARM32", "_32"}},
};

static const struct machine *find(unsigned number)
{
    static const struct machine unknown = {EM_NONE, "another processor", {NULL}};
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (machines[i].number == number)
            return &machines[i];
    return &unknown;
}

const char *machine_name(unsigned machine)
{
    return find(machine)->name;
}

const char *const *machine_variable_suffixes(unsigned machine)
{
    return find(machine)->variable_suffixes;
}
