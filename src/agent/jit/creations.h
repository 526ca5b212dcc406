// Dynamic methods that have been constructed and not yet compiled. The two moments may be far apart
// and on different threads; the method's name and its object's hash code join them.
//
// The runtime locks each method, and locking an object that has a hash code costs it a sync block
// of about 100 bytes. So a method gets one only where its name alone could mislead.
//
// Any thread may call these. Patterns are copied.
#pragma once

#include "agent/runtime/dynamic_info.h"

uint64_t creation_name_hash(struct span name);

// Notes a new method under its name alone. False if that would be ambiguous; then call
// creation_add.
bool creation_add_by_name(uint64_t name_hash, struct definition *stack, struct span pattern);
void creation_add(uint32_t object_hash, uint64_t name_hash, struct definition *stack,
                  struct span pattern);
// Some method was made unseen, and could be taken for a later one of the same name. From now on
// every method needs a hash code.
void creations_note_unseen(void);
// Removes the method's creation, and gives the info its creator and pattern. They stay unknown if
// the method was forgotten, or shares its key with one that was made elsewhere.
void creation_take(uint64_t name_hash, struct dynamic_info *info);
// Drops every creation. The methods that were waiting then count as made unseen.
void creations_forget(void);
