#include "base/hash.h"

// xxHash is compiled into this file, so that the agent needs no shared library for it.
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(struct span bytes, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes.data, bytes.size, seed);
}

uint64_t hash_key(struct span bytes, uint64_t seed)
{
    uint64_t hash = hash_bytes(bytes, seed);
    return hash ? hash : 1;
}

uint64_t hash_pair(uint64_t a, uint64_t b)
{
    const uint64_t pair[] = {a, b};
    return hash_key((struct span){(const uint8_t *)pair, sizeof pair}, 0);
}
