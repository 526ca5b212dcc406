// Who will read an output. An output names its audience once, and src/view then gives it only what
// that audience may see. No writer withholds anything itself.
#pragma once

#include <stdbool.h>

enum audience {
    // Anyone: the output is made to be passed on. String literals, regex patterns, the arguments of
    // commands and of slow calls, and code that may spell any of those are withheld. This is the
    // zero value, so an output that names no audience gets no secret.
    AUDIENCE_PUBLIC,
    // The owner of the recording, who sees all of it.
    AUDIENCE_OWNER
};

// The audience of an output that is made to be passed on, given its --with-strings option.
static inline enum audience audience_of_shared(bool with_strings)
{
    return with_strings ? AUDIENCE_OWNER : AUDIENCE_PUBLIC;
}
