// The type arguments of a compilation, as its record stores them: first those of its type, and then
// the method's own. Each of the two lists is a count, followed by that many types.
//
// A type is a tag, and then what the tag says. All are varints.
#pragma once

enum instantiation_tag {
    INSTANTIATION_UNKNOWN, // the runtime did not describe it
    INSTANTIATION_DEFINED, // its image, its TypeDef's row, and a list of its own type arguments
    INSTANTIATION_ARRAY,   // its rank, and the type of its elements
};

enum {
    INSTANTIATION_DEEPEST = 24
};
