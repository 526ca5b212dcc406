// Parses JSON as leniently as the .NET host does, so that any file that can start a program can be
// read here. The host accepts a byte order mark, comments, anything after the closing brace,
// strings that are not valid Unicode, and numbers of any size.
#pragma once

#include "base/span.h"

#include <jansson.h>

// The caller releases the result with json_decref. Returns NULL, and fills in `error`, if the text
// is not JSON.
json_t *host_json_parse(struct span text, json_error_t *error);
