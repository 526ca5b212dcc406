// A reducer that counts the loads and unloads of each image.
//
// Its state starts zeroed, and owns the rows and their texts until modules_free.
#pragma once

#include "analysis/read/pass.h"
#include "base/arena.h"
#include "base/map.h"

struct module_row {
    struct module_row *next;
    uint64_t pid;
    uint64_t flags; // enum image_flag
    struct span name;
    struct span path;
    uint64_t loads;
    uint64_t unloads;
};

struct modules {
    struct module_row *rows; // in the order of first loading
    struct module_row *last_row;
    uint64_t loads;
    uint64_t unloads;
    struct map by_image;
    struct arena arena;
};

struct reducer modules_reducer(struct modules *modules);
void modules_free(struct modules *modules);
