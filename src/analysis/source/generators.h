// Reads from a stack which frame is its site, and what generated code for that site.
#pragma once

#include "base/span.h"

enum generator {
    GENERATOR_UNKNOWN,
    GENERATOR_EMIT, // the application itself, through System.Reflection.Emit
    GENERATOR_EXPRESSION,
    GENERATOR_REGEX,
    GENERATOR_EF_CORE,
    GENERATOR_DAPPER,
    GENERATOR_AUTOMAPPER,
    GENERATOR_JSON,
    GENERATOR_XML,
    GENERATOR_CASTLE,
    GENERATOR_DYNAMIC,
    GENERATOR_REFLECTION,
    GENERATOR_LOADER,  // the application itself, loading an assembly
    GENERATOR_LIBRARY, // any other, named by its assembly
};

// What the choice needs to know of a frame's method.
struct frame_role {
    // GENERATOR_UNKNOWN for code that only passes calls on, such as Lazy<T> or a dictionary.
    enum generator generator;
    struct span module;
    bool is_generated;
    bool is_mine;
};

struct attribution {
    size_t site; // an index into the frames
    enum generator generator;
    struct span generator_name;
    enum generator technique; // the part of the runtime that the generator used, if any
};

enum generator generator_of_method(struct span module, struct span name);

// `frames` are innermost first, and at least one.
struct attribution generators_attribute(const struct frame_role *frames, size_t count);
