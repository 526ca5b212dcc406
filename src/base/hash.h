#pragma once

#include "base/span.h"

// XXH3, 64 bits. Recordings store its results, so it must never change.
uint64_t hash_bytes(struct span bytes, uint64_t seed);

// The same, but never 0, so that it can be a map key.
uint64_t hash_key(struct span bytes, uint64_t seed);
uint64_t hash_pair(uint64_t a, uint64_t b);
