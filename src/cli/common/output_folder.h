// Makes the folder that a recording is written to, and removes it again if it stays empty. The
// struct holds no resource, so it needs no closing. It is for one thread.
#pragma once

#include "base/error.h"

#include <limits.h>
#include <stddef.h>

enum output_folder_use {
    OUTPUT_FOLDER_FRESH,  // refuses a folder that holds a recording
    OUTPUT_FOLDER_SHARED, // adds to a recording that is already there
};

struct output_folder {
    char name[PATH_MAX]; // as the user typed it
    char path[PATH_MAX]; // absolute
    // Element N is true if we made the folder that the first N characters of `name` stand for.
    bool made_up_to[PATH_MAX];
    bool made_marker;
};

// Makes the folder, its parents and the file that marks it as a recording. Without a `name` it
// picks one from the time. A failure leaves nothing behind.
bool output_folder_claim(struct output_folder *folder, const char *name, enum output_folder_use use,
                         struct error *error);
bool output_folder_was_deleted(const struct output_folder *folder);
// Removes what output_folder_claim made, unless something else is in the folder by now. Returns
// whether it did.
bool output_folder_discard(struct output_folder *folder);
