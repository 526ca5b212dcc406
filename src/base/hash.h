// The hash function for checksums, identities and map keys. Any thread may call these.
#pragma once

#include "base/span.h"

// XXH3, 64 bits. Recordings store its results, so it must never change.
uint64_t hash_bytes(struct span bytes, uint64_t seed);

// These two never return 0, so that the result can be a map key.
uint64_t hash_key(struct span bytes, uint64_t seed);
uint64_t hash_pair(uint64_t a, uint64_t b);
