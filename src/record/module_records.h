// The records about modules: what they are, and when they are loaded and unloaded.
// Include "record/records.h", which has the conventions for all records.
#pragma once

#include "base/codec.h"

enum image_flag {
    IMAGE_ON_DISK = 1 << 0, // with neither this nor IMAGE_EMITTED, it was loaded from bytes
    IMAGE_EMITTED = 1 << 1,
    IMAGE_COLLECTIBLE = 1 << 2,
    IMAGE_READY_TO_RUN = 1 << 3,
    IMAGE_ENTRY = 1 << 4, // the assembly that the program started in
    // It was precompiled. Without IMAGE_READY_TO_RUN, the runtime does not use that code.
    IMAGE_PRECOMPILED = 1 << 5,
};

// What a module is. Modules that were loaded alike share one image.
struct record_image {
    uint64_t id;
    uint64_t flags;
    struct span name;   // of the assembly
    struct span path;   // empty if it has no file
    struct span mvid;   // empty if emitted
    struct span pdb_id; // the 20 bytes that its portable PDB must have, or their first 16; or empty
    struct span pdb_path; // where the compiler wrote that PDB
    struct span sha256;   // of the bytes that it was loaded from; empty if unknown, else 32 bytes
    uint64_t size;        // of those bytes; 0 if unknown
};

static inline void record_image_fields(struct codec *c, struct record_image *r)
{
    codec_number(c, &r->id);
    codec_number(c, &r->flags);
    codec_bytes(c, &r->name);
    codec_bytes(c, &r->path);
    codec_bytes(c, &r->mvid);
    codec_bytes(c, &r->pdb_id);
    codec_bytes(c, &r->pdb_path);
    codec_bytes(c, &r->sha256);
    codec_number(c, &r->size);
}

// A piece of an assembly that was loaded from bytes. The pieces come in order, before the load, and
// once in a process for each `sha256`. Some may be missing, so check the whole against the hash.
struct record_image_bytes {
    uint64_t image;
    uint64_t offset;
    struct span bytes;
};

static inline void record_image_bytes_fields(struct codec *c, struct record_image_bytes *r)
{
    codec_number(c, &r->image);
    codec_number(c, &r->offset);
    codec_bytes(c, &r->bytes);
}

struct record_module_load {
    uint64_t id;
    uint64_t image;
    uint64_t time_ns;
    uint64_t creator;    // the stack that made or loaded it, if emitted, from bytes or collectible
    uint64_t epoch;      // full collections started before it
    struct span context; // the name of a collectible module's AssemblyLoadContext
    uint64_t is_earlier; // it was loaded before the attach, at an unknown time
    uint64_t context_id; // of that AssemblyLoadContext; 0 if unknown
};

static inline void record_module_load_fields(struct codec *c, struct record_module_load *r)
{
    codec_number(c, &r->id);
    codec_number(c, &r->image);
    codec_number(c, &r->time_ns);
    codec_number(c, &r->creator);
    codec_number(c, &r->epoch);
    codec_bytes(c, &r->context);
    codec_number(c, &r->is_earlier);
    codec_number(c, &r->context_id);
}

// Frees the code of every compilation that names this module as its `collectible_module`.
struct record_module_unload {
    uint64_t id;
    uint64_t image;
    uint64_t time_ns;
    uint64_t method_bytes; // freed code of KIND_METHOD
    uint64_t stub_bytes;   // freed code of KIND_STUB
    uint64_t creator;      // this and `epoch` repeat the load's
    uint64_t epoch;
};

static inline void record_module_unload_fields(struct codec *c, struct record_module_unload *r)
{
    codec_number(c, &r->id);
    codec_number(c, &r->image);
    codec_number(c, &r->time_ns);
    codec_number(c, &r->method_bytes);
    codec_number(c, &r->stub_bytes);
    codec_number(c, &r->creator);
    codec_number(c, &r->epoch);
}

// An assembly that the program's deps.json lists as one of its own projects. The CLI adds these
// records to a process's SOURCES_FILE, so that the recording reads alike on another machine.
struct record_project {
    struct span assembly;
};

static inline void record_project_fields(struct codec *c, struct record_project *r)
{
    codec_bytes(c, &r->assembly);
}

// An AssemblyLoadContext was told to unload.
struct record_context_unload {
    uint64_t time_ns;
    uint64_t context_id;
    uint64_t epoch;
};

static inline void record_context_unload_fields(struct codec *c, struct record_context_unload *r)
{
    codec_number(c, &r->time_ns);
    codec_number(c, &r->context_id);
    codec_number(c, &r->epoch);
}

// A type was added to an emitted assembly that cannot unload.
struct record_emitted_type {
    uint64_t time_ns;
    uint64_t creator;
    uint64_t epoch;
};

static inline void record_emitted_type_fields(struct codec *c, struct record_emitted_type *r)
{
    codec_number(c, &r->time_ns);
    codec_number(c, &r->creator);
    codec_number(c, &r->epoch);
}

// An emitted type was finished.
struct record_created_type {
    uint64_t time_ns;
    uint64_t creator;
    // The processor time of its thread since it was defined, less what other types were charged.
    uint64_t emit_ns;
};

static inline void record_created_type_fields(struct codec *c, struct record_created_type *r)
{
    codec_number(c, &r->time_ns);
    codec_number(c, &r->creator);
    codec_number(c, &r->emit_ns);
}
