#include "cli/show/zydis_library.h"

#include "cli/common/agent_path.h"

#include <dlfcn.h>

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

const struct zydis_library *zydis_library_load(void)
{
    static struct zydis_library library;
    static bool was_tried, is_loaded;
    if (!was_tried) {
        was_tried = true;
        char shipped[PATH_MAX];
        is_loaded = (agent_path_find_beside(ZYDIS_FILE, shipped) && load_from(shipped, &library)) ||
                    load_from(ZYDIS_FILE, &library);
    }
    return is_loaded ? &library : NULL;
}
