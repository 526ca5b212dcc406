#include "view/methods/zydis_library.h"

#include <dlfcn.h>
#include <stdbool.h>

static bool load_from(const char *path, struct zydis_library *library)
{
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return false;
    int missing = 0;
#define FIND(name)                                                           \
    library->name = (__typeof__(library->name))dlsym(handle, "Zydis" #name); \
    missing += !library->name;
    ZYDIS_FUNCTIONS(FIND)
#undef FIND
    if (missing)
        (void)dlclose(handle);
    return !missing;
}

const struct zydis_library *zydis_library_load(const char *path)
{
    static struct zydis_library library;
    return (path && load_from(path, &library)) || load_from(ZYDIS_FILE, &library) ? &library : NULL;
}
