#include "agent/runtime/internal_calls.h"

#include "agent/core/profiler.h"
#include "base/span.h"
#include "os/own_libraries.h"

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

// The runtime's other table of functions holds only pairs of pointers. An entry whose flags do not
// look like a pointer cannot be from that one.
static bool is_wanted(const struct loaded_library *runtime, const struct entry *entry,
                      const char *name)
{
    size_t size = strlen(name) + 1;
    return library_has_data_at(runtime, (uintptr_t)entry->name, size) &&
           memcmp(entry->name, name, size) == 0 &&
           library_has_code_at(runtime, (uintptr_t)entry->function) &&
           !library_has_data_at(runtime, entry->flags, 1);
}

static void search_tables(void *context, const struct loaded_library *runtime, struct span tables)
{
    struct search *search = context;
    for (size_t at = 0; at + sizeof(struct entry) <= tables.size; at += sizeof(uintptr_t)) {
        struct entry entry;
        memcpy(&entry, tables.data + at, sizeof entry);
        if (is_wanted(runtime, &entry, search->name)) {
            search->found = entry.function;
            search->matches++;
        }
    }
}

com_function internal_call_find(const char *name)
{
    struct search search = {.name = name};
    // The runtime is a library, or part of a single-file program. Its interfaces lie within it.
    uintptr_t interface = (uintptr_t)((const struct com_object *)profiler_info())->table;
    own_library_visit_tables(interface, search_tables, &search);
    return search.matches == 1 ? search.found : NULL;
}
