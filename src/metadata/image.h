// A managed PE image (ECMA-335 II.25) and the metadata inside it. Nothing is copied or allocated:
// the bytes must outlive the image. Once open, it may be read from many threads.
#pragma once

#include "metadata/scope.h"
#include "metadata/tables.h"

enum image_layout {
    IMAGE_FLAT,   // as in the file
    IMAGE_MAPPED, // sections at their virtual addresses
};

// Pass this as the size of an image that the runtime has loaded and checked. The size is then taken
// from the image's own headers.
#define IMAGE_SIZE_FROM_HEADERS SIZE_MAX

struct image {
    struct metadata_scope scope; // these two come first, as in struct tables_scope
    struct tables tables;
    struct span bytes;
    enum image_layout layout;
    struct span section_headers;
    struct span data_directories;
    bool has_ready_to_run_code;
    struct span ready_to_run_header; // with its table of sections
};

bool image_open(struct image *image, const void *base, size_t size, enum image_layout layout);

// Returns the bytes from a relative virtual address to the end of its section, or an empty span if
// no section has that address.
struct span image_at(const struct image *image, uint32_t rva);

// The raw debug directory, which debug_directory.h parses.
struct span image_debug_directory(const struct image *image);

// Empty for a module that has no assembly manifest.
struct span image_assembly_name(const struct image *image);
// The module's version id: 16 bytes, or empty.
struct span image_mvid(const struct image *image);
// The MethodDef that the program starts in, or 0.
uint32_t image_entry_point(const struct image *image);
