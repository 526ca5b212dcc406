// Saves the assemblies that were loaded from bytes, for a decompiler. A saver borrows its folder's
// name.
#pragma once

#include "analysis/audit/audit.h"

// Set the folder and zero the rest.
struct assembly_saver {
    const char *folder;
    struct map pieces; // a key for an assembly in one process -> a buffer of its bytes so far
    struct map saved;  // a set: the keys of the SHA-256 hashes that were saved
    struct error error;
    bool has_failed; // `error` says why
};

// Makes the folder if it is missing.
bool assembly_saver_open(struct assembly_saver *saver, struct error *error);
void assembly_saver_close(struct assembly_saver *saver);
struct reducer assembly_saver_reducer(struct assembly_saver *saver);
// Fails unless each of the audit's assemblies from bytes has been saved.
bool assembly_saver_check(const struct assembly_saver *saver, const struct audit *audit,
                          struct error *error);
