// Dynamic methods that have been constructed and not yet compiled. The two moments may be far
// apart and on different threads; the object's hash code and its name join them.
#pragma once

#include "agent/source.h"

uint64_t creation_key(uint32_t object_hash, uint64_t name_hash);
uint64_t creation_name_hash(struct span name);

void creation_add(uint64_t key, struct definition *stack, struct span pattern);
// Gives the source its creator and pattern. They stay unknown if the method was forgotten, or
// shares its key with one that was made elsewhere.
void creation_take(uint64_t key, struct source *source);
void creations_forget(void);
