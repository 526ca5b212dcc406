// Turns descriptions (metadata/description.h) into the rows and signatures of an assembly that is
// being built. Descriptions are not trusted. It is for one thread, and for one method.
#pragma once

#include "metadata/builder.h"
#include "metadata/description.h"

#define DLL_CORE_LIBRARY "System.Private.CoreLib"

// Every exported method is static and lies in a plain class. So the generic parameters of the type
// that it came from become its own, after those that it had.
struct dll_references {
    struct builder *builder;
    uint16_t runtime_major;
    uint32_t own_generics; // how many the method declared
    uint32_t generics;     // how many are used, of both kinds
    bool is_malformed;
    unsigned depth;
};

uint32_t dll_reference_named(struct dll_references *references, struct span assembly,
                             struct span path);
// Takes the description of a token in the method's IL. `name` stands in for a missing one. The
// result is 0 if it is malformed.
uint32_t dll_reference_token(struct dll_references *references,
                             const struct description *description, struct span name);
// These take the method's own description. The first gives a StandAloneSig, or 0 if it has no
// locals.
uint32_t dll_reference_locals(struct dll_references *references, const struct description *own);
// This gives a blob, in which `this` is the first parameter. Call it last.
uint32_t dll_reference_own_signature(struct dll_references *references,
                                     const struct description *own);
