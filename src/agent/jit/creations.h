// Dynamic methods that have been constructed and not yet compiled. The two moments may be far
// apart and on different threads; the method's name and its object's hash code join them.
//
// The runtime locks each method, and locking an object that has a hash code costs it a sync block
// of about 100 bytes. So a method gets one only where its name alone could mislead.
#pragma once

#include "agent/jit/source.h"

uint64_t creation_name_hash(struct span name);

// False if the method needs a hash code; then call creation_add.
bool creation_add_by_name(uint64_t name_hash, struct definition *stack, struct span pattern);
void creation_add(uint32_t object_hash, uint64_t name_hash, struct definition *stack,
                  struct span pattern);
// Some method was made unseen, and could be taken for a later one of the same name.
void creations_note_unseen(void);
// Gives the source its creator and pattern. They stay unknown if the method was forgotten, or
// shares its key with one that was made elsewhere.
void creation_take(uint64_t name_hash, struct source *source);
void creations_forget(void);
