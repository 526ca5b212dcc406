// The folder that a recording is written to.
#pragma once

#include "base/error.h"

#include <limits.h>
#include <stddef.h>

enum output_folder_use {
    OUTPUT_FOLDER_FRESH,  // refuses a folder that holds a recording
    OUTPUT_FOLDER_SHARED, // adds to one
};

struct output_folder {
    char name[PATH_MAX];       // as the user typed it
    char path[PATH_MAX];       // absolute
    bool made_up_to[PATH_MAX]; // by length: the prefixes of `name` that are folders of our making
    bool made_marker;
};

// Makes the folder, its parents and its marker. Without a `name` it picks one from the time.
// A failure leaves nothing behind.
bool output_folder_claim(struct output_folder *folder, const char *name, enum output_folder_use use,
                         struct error *error);
bool output_folder_was_deleted(const struct output_folder *folder);
// Removes what output_folder_claim made, unless something else is in the folder by now.
bool output_folder_discard(struct output_folder *folder);
