// Turns a recorded compilation into a token of a profile's metadata, which names the method with
// its type arguments. That takes the files of the assemblies, as they were when it was recorded.
#pragma once

#include "analysis/read/pass.h"
#include "metadata/builder.h"

enum mibc_outcome {
    MIBC_NAMED,
    MIBC_GENERATED,    // it or a type argument has no file, so no precompiler could know it
    MIBC_FILE_MISSING, // or it is another build
    MIBC_UNKNOWN,      // the recording lacks its type arguments
    MIBC_OUTCOMES
};

// The caller frees `assemblies`.
struct mibc_method {
    enum mibc_outcome outcome;
    uint32_t token;
    // The assembly that defines it, and then those of its type arguments, each followed by ';'.
    struct buffer assemblies;
    struct span missing_path; // for MIBC_FILE_MISSING; it lasts as long as the event's cursor
};

void mibc_method_name(struct mibc_method *method, struct builder *builder,
                      const struct event *event);
