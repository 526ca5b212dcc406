// Remembers text that was worked out from the runtime's handles, until any module unloads.
// Generators use the same few signatures and callees over and over. Any thread may call these. Text
// is copied in and out.
#pragma once

#include "base/buffer.h"

// What a key that is made from one address or id stands for. No handle is this small.
enum name_kind {
    NAME_OF_CODE = 1,
    NAME_OF_CELL,
    NAME_OF_DEFINITION,
    NAME_OF_COLLECTIBLE,
    NAME_OF_DESCRIPTION,
    NAME_OF_FOREIGN_TYPE,
    NAME_OF_CHECKED_IL
};

// Appends the text, if it is known.
bool name_cache_find(uint64_t key, struct buffer *out);
// The handles behind the key must be alive during this call.
void name_cache_add(uint64_t key, struct span text);
