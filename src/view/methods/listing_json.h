// The parts of a listing that `show --json` and the page write alike.
#pragma once

#include "view/methods/listing.h"

// Adds `il`, `calls`, `strings`, `locals` and `clauses`.
void listing_add_il_json(json_t *object, const struct listing *listing);
// JSON's null unless the compilation failed.
json_t *listing_diagnosis_json(const struct listing *listing);
