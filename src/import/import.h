// Reads a .nettrace file into a recording. It reads the file twice: import_open finds the names of
// its code, and import_write turns its events into records.
#pragma once

#include "base/error.h"
#include "import/overview.h"

#define IMPORT_PROVIDER "Microsoft-Windows-DotNETRuntime:0x20019:5"

// Set `name`, `descriptor` and perhaps `overview.pid`, and zero the rest.
struct import {
    const char *name; // of the file, for messages
    int descriptor;
    struct overview overview;
    struct nettrace trace; // as the first reading left it
    uint64_t compilations;
    struct buffer warnings; // sentences, each with a terminator; the recording holds them too
};

// Fails if the file is no trace, or holds nothing to import. Close the import even then.
bool import_open(struct import *import, struct error *error);
// Adds a process to the folder `recording`. A failure leaves nothing of it.
bool import_write(struct import *import, const char *recording, struct error *error);
void import_close(struct import *import);
