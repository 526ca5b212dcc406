// Decides which frame of a stack is its site, and which generator (a library or a technique) wrote
// the code for that site. docs/sites.md states the rules.
//
// "Machinery" means the runtime's own ways to generate code: Reflection.Emit, reflection, assembly
// loading, expression trees, `dynamic` and Regex.
//
// These functions keep no state. A name that they return is static, or is a frame's `module`.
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
    GENERATOR_LIBRARY, // any other library, named by its assembly
};

// What the rules need to know about a frame's method.
struct frame_role {
    // GENERATOR_UNKNOWN for code that only passes calls on, such as Lazy<T> or a dictionary.
    enum generator generator;
    struct span module;
    bool is_generated; // a dynamic method, or a method of an emitted assembly
    bool is_emitted;   // the latter, such as a method of a proxy
    bool is_mine;      // the application's own code
};

struct attribution {
    size_t site; // an index into the frames
    enum generator generator;
    struct span generator_name;
    enum generator technique; // the machinery that the generator used, if any
    // If the site only called a proxy, whose library then generated code: the outermost frame of
    // that library. Otherwise 0.
    size_t behind_proxy;
    size_t call; // the outermost frame of a library inside the site; `site` if there is none
};

// Returns the generator that a method belongs to, given its assembly and its full name.
enum generator generator_of_method(struct span module, struct span name);

// `frames` are innermost first. There must be at least one.
struct attribution generators_attribute(const struct frame_role *frames, size_t count);
