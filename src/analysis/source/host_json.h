// Parses JSON as leniently as the .NET host does, so that a file that starts a program also reads
// here. The host takes a byte order mark, comments, anything after the closing brace, strings that
// are not valid Unicode, and numbers of any size.
#pragma once

#include "base/span.h"

#include <jansson.h>

// The caller owns the result. NULL, with `error` filled in, if the text is no JSON.
json_t *host_json_parse(struct span text, json_error_t *error);
