// The metadata scope (scope.h) of a module whose tables can be read in memory. Its calls only read
// the tables, so any number of threads may use one scope.
#pragma once

#include "metadata/scope.h"
#include "metadata/tables.h"

// A struct that offers this scope must start with these two members, as `struct image` does.
struct tables_scope {
    struct metadata_scope scope;
    struct tables tables;
};

extern const struct metadata_scope_calls TABLES_SCOPE_CALLS;
