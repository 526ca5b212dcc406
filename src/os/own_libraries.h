// The native libraries that the calling process has loaded. Both look-ups take the loader's lock,
// so they can wait for as long as another thread is loading a library.
#pragma once

#include "base/span.h"

#include <limits.h>
#include <stdbool.h>

// Either text is empty if it is unknown or too long.
struct native_symbol {
    char library[PATH_MAX];
    char name[1024]; // only of a symbol that starts exactly at the address
};

// Fills in a zeroed `symbol`. False if the address lies in a library whose names cannot be read.
bool own_libraries_name(void *address, struct native_symbol *symbol);

// It lasts only during the visit that it is passed to.
struct loaded_library;

// Visits the data that became read-only once it was relocated, which is where tables of pointers
// lie, in the library or program that holds `address`.
void own_library_visit_tables(uintptr_t address,
                              void (*visit)(void *context, const struct loaded_library *library,
                                            struct span tables),
                              void *context);
bool library_has_data_at(const struct loaded_library *library, uintptr_t address, size_t size);
bool library_has_code_at(const struct loaded_library *library, uintptr_t address);
