// Reads the recorded program's assemblies from their files, and finds the type that a reference in
// one of them stands for. A file is accepted only if it is the build that was recorded.
//
// `struct assembly_files` owns its assemblies, which last until assembly_files_free. Even its
// queries fill caches, so only one thread may use it at a time.
#pragma once

#include "analysis/source/bundle.h"
#include "base/map.h"
#include "metadata/image.h"
#include "os/mapped_file.h"
#include "record/cursor.h"

struct assembly {
    const struct record_image *record;
    struct image image;
    uint32_t mention; // as in struct mention
    bool is_mine;

    struct mapped_file file;
    struct buffer bytes; // in place of a file, if it lies in a single-file program
    struct map types;    // the TypeDef or ExportedType, by the hash of its name; made at first use
};

// Set the first four members, and zero the rest. Set `cursor` again whenever another one has read
// further. The cursors must outlive the files.
struct assembly_files {
    const struct cursor *cursor; // whose images say what the program had loaded
    const struct bundle *bundle;
    bool (*is_mine)(void *context, const struct record_image *image);
    void *context;

    struct map by_image;   // by the hash of the version id; NULL if its file cannot be had
    struct map by_mention; // the first assembly that was read under each name
    struct map missing;    // by mention: how many images there were when none had that name
    size_t bytes_held;
};

void assembly_files_free(struct assembly_files *files);

// These return NULL if the assembly was not recorded, or its file is missing or differs.
struct assembly *assembly_of_image(struct assembly_files *files, const struct record_image *image);
struct assembly *assembly_of_mention(struct assembly_files *files, uint32_t mention);

struct type_ref {
    struct assembly *assembly; // NULL if the type was not found
    uint32_t token;            // a TypeDef
};

// Takes a TypeDef, a TypeRef, or the TypeSpec of a generic instantiation.
struct type_ref assembly_find_type(struct assembly_files *files, struct assembly *assembly,
                                   uint32_t token);
// Takes a name in the core library's namespace System, such as "Int32".
struct type_ref assembly_find_core_type(struct assembly_files *files, const char *name);
